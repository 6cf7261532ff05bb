package sim

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/plumb-net/plumb/internal/yang/codec/gnmicodec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Set runs one transaction: deletes, then replaces, then updates.
func (s *gnmiServer) Set(ctx context.Context, req *gnmi.SetRequest) (*gnmi.SetResponse, error) {
	user, err := s.login(ctx)
	if err != nil {
		return nil, err
	}
	if onSet := s.device.flags().onSet; onSet != nil {
		if client, ok := peer.FromContext(ctx); ok {
			onSet(client.Addr)
		}
	}
	err = s.run(user, req)
	now := time.Now()
	lost, delay := s.device.replyFaults(err == nil && operations(req) > 0 && !isSave(req))
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return nil, status.FromContextError(ctx.Err()).Err()
		}
	}
	switch {
	case err != nil && s.device.flags().echoRequests:
		refused := status.Convert(setStatus(err))
		return nil, status.Errorf(refused.Code(), "%s; the request was: %v", refused.Message(), req)
	case err != nil:
		return nil, setStatus(err)
	case lost:
		return nil, status.Error(codes.Unavailable, "the connection broke")
	}
	return &gnmi.SetResponse{Prefix: req.GetPrefix(), Timestamp: now.UnixNano(), Response: results(req)}, nil
}

func setStatus(err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	code := codes.InvalidArgument
	_, refused := errors.AsType[*refusal](err)
	_, isLocked := errors.AsType[locked](err)
	switch {
	case refused, isLocked:
		code = codes.Aborted
	case errors.Is(err, errOnTrial), errors.Is(err, errNoTrial):
		code = codes.FailedPrecondition
	case errors.Is(err, errStorage):
		code = codes.Internal
	}
	return status.Error(code, err.Error())
}

func results(req *gnmi.SetRequest) []*gnmi.UpdateResult {
	var all []*gnmi.UpdateResult
	for _, p := range req.GetDelete() {
		all = append(all, &gnmi.UpdateResult{Path: p, Op: gnmi.UpdateResult_DELETE})
	}
	for _, u := range req.GetReplace() {
		all = append(all, &gnmi.UpdateResult{Path: u.GetPath(), Op: gnmi.UpdateResult_REPLACE})
	}
	for _, u := range req.GetUpdate() {
		all = append(all, &gnmi.UpdateResult{Path: u.GetPath(), Op: gnmi.UpdateResult_UPDATE})
	}
	return all
}

func (s *gnmiServer) edits(req *gnmi.SetRequest) ([]edit, error) {
	if len(req.GetUnionReplace()) > 0 {
		return nil, status.Error(codes.Unimplemented, "union_replace is unsupported")
	}
	quirks := s.quirks()
	if quirks.RefuseEmptySets && operations(req) == 0 {
		return nil, errors.New("the request has no operation")
	}
	var edits []edit
	for _, p := range req.GetDelete() {
		elems, err := s.target(req.GetPrefix(), p)
		if err != nil {
			return nil, err
		}
		e, err := deleteAt(s.device.schema.Root(), elems)
		if err != nil {
			return nil, err
		}
		edits = append(edits, e)
	}
	for _, u := range req.GetReplace() {
		p, value, err := s.decode(req.GetPrefix(), u)
		if err != nil {
			return nil, err
		}
		if !value.Exists() || isEmptyObject(u.GetVal()) && !mayBeEmpty(value.Schema()) {
			return nil, path.Errorf(p, path.RuleType, "a replace needs a value; to remove config, use delete")
		}
		edits = append(edits, replaceAt(p, value))
	}
	for _, u := range req.GetUpdate() {
		p, value, err := s.decode(req.GetPrefix(), u)
		if err != nil {
			return nil, err
		}
		if quirks.AppendLeafLists && value.Kind() == tree.LeafList {
			edits = append(edits, appendAt(p, value))
		} else {
			edits = append(edits, mergeAt(p, value))
		}
	}
	return edits, nil
}

func appendAt(p path.Path, more tree.Node) edit {
	return func(config tree.Node) (tree.Node, []written) {
		values := config.Get(p).Values()
		fresh := slices.DeleteFunc(more.Values(), func(v string) bool { return slices.Contains(values, v) })
		return replaceAt(p, tree.NewLeafList(more.Schema(), slices.Concat(values, fresh)))(config)
	}
}

// target returns the elements of a path that is written.
func (s *gnmiServer) target(prefix, p *gnmi.Path) ([]path.Elem, error) {
	elems, err := s.elems(prefix, p)
	if err == nil && len(elems) == 0 && s.quirks().Origins != nil {
		return nil, status.Error(codes.Unimplemented, "the root of an origin cannot be written")
	}
	return elems, err
}

func (s *gnmiServer) decode(prefix *gnmi.Path, u *gnmi.Update) (path.Path, tree.Node, error) {
	elems, err := s.target(prefix, u.GetPath())
	if err != nil {
		return nil, tree.Node{}, err
	}
	root := s.device.schema.Root()
	p, err := path.Resolve(root, elems)
	if breaks(err, path.RuleUnknown) || breaks(err, path.RuleState) {
		return nil, tree.Node{}, status.Error(codes.NotFound, err.Error())
	}
	if err != nil {
		return nil, tree.Node{}, err
	}
	switch u.GetVal().GetValue().(type) {
	case nil:
		return nil, tree.Node{}, path.Errorf(p, path.RuleType, "the value is missing")
	case *gnmi.TypedValue_AsciiVal, *gnmi.TypedValue_AnyVal, *gnmi.TypedValue_ProtoBytes:
		return nil, tree.Node{}, status.Errorf(codes.Unimplemented, "%v: the encoding is unsupported; send JSON, JSON_IETF or a scalar", p)
	}
	if only := s.quirks().Encodings; len(only) > 0 && !slices.Contains(only, encodingOf(u.GetVal())) {
		return nil, tree.Node{}, status.Errorf(codes.Unimplemented, "%v: the encoding is unsupported; use one of %v", p, only)
	}
	value, errs := gnmicodec.DecodeIntent(root, p, u.GetVal())
	if len(errs) == 0 {
		return p, value, nil
	}
	own, unknown, err := gnmicodec.DecodeRunning(root, p, u.GetVal())
	if err != nil || len(unknown) > 0 || !onlyOwnTexts(errs, p, own) {
		return nil, tree.Node{}, invalid(errs)
	}
	return p, own, nil
}

func encodingOf(v *gnmi.TypedValue) gnmi.Encoding {
	switch v.GetValue().(type) {
	case *gnmi.TypedValue_JsonVal:
		return gnmi.Encoding_JSON
	case *gnmi.TypedValue_JsonIetfVal:
		return gnmi.Encoding_JSON_IETF
	default:
		return gnmi.Encoding_PROTO
	}
}

func isEmptyObject(v *gnmi.TypedValue) bool {
	text := v.GetJsonIetfVal()
	if text == nil {
		text = v.GetJsonVal()
	}
	inner, ok := bytes.CutPrefix(bytes.TrimSpace(text), []byte("{"))
	return ok && string(bytes.TrimSpace(inner)) == "}"
}

// mayBeEmpty reports whether {} is a value of s, and not the lack of one.
func mayBeEmpty(s *schema.Node) bool { return s.Presence || s.Kind == schema.AnyData }
