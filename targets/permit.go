package targets

import "context"

// A Permit returns why nothing may be sent to a device now, or nil.
type Permit func() error

type permitKey struct{}

// WithPermit returns a context whose Sessions ask p right before each write to
// their socket, and fail if it objects. So a process that was frozen halfway
// through a transaction does not send the rest.
func WithPermit(ctx context.Context, p Permit) context.Context {
	return context.WithValue(ctx, permitKey{}, p)
}

// PermitOf returns the Permit of a context, or nil.
func PermitOf(ctx context.Context) Permit {
	p, _ := ctx.Value(permitKey{}).(Permit)
	return p
}
