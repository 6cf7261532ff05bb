// Package element holds an XML document as a tree, with the namespace
// declarations that give meaning to prefixes in its text.
//
// It is for requests, which are small next to a device's config.
// Comments and the order of text among children are not kept.
package element

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Limits on what Parse accepts.
const (
	maxDepth      = 256
	maxAttributes = 1024
)

// Space is what XML counts as white space.
const Space = " \t\r\n"

// A Name is that of an element or an attribute.
type Name struct{ Namespace, Prefix, Local string }

// An Attribute is any but a namespace declaration.
type Attribute struct {
	Name
	Value string
}

// An Element is one node of a document. Child, Word and Lookup take nil
// for an element that is not there.
type Element struct {
	Name
	Attributes []Attribute
	Text       string
	Children   []*Element

	parent   *Element
	declared map[string]string // namespaces by prefix
}

// Parse reads a document, which must be well-formed and have no document type.
func Parse(document []byte) (*Element, error) {
	in := xml.NewDecoder(bytes.NewReader(document))
	top := &Element{declared: map[string]string{"": "", "xml": "http://www.w3.org/XML/1998/namespace"}}
	open, texts := top, [][]byte{nil}
	for {
		token, err := in.RawToken()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		last := len(texts) - 1
		switch t := token.(type) {
		case xml.StartElement:
			if last == maxDepth {
				return nil, fmt.Errorf("elements nest deeper than %d", maxDepth)
			}
			if open, err = open.start(t); err != nil {
				return nil, err
			}
			texts = append(texts, nil)
		case xml.EndElement:
			if open == top || t.Name != (xml.Name{Space: open.Prefix, Local: open.Local}) {
				return nil, fmt.Errorf("the end tag %q matches no start tag", t.Name.Local)
			}
			open.Text = string(texts[last])
			open, texts = open.parent, texts[:last]
		case xml.CharData:
			texts[last] = append(texts[last], t...)
		case xml.Directive:
			return nil, errors.New("a document type is not allowed")
		}
	}
	if open != top || len(top.Children) != 1 || len(bytes.Trim(texts[0], Space)) > 0 {
		return nil, errors.New("the document is not one whole element")
	}
	return top.Children[0], nil
}

func (e *Element) start(tag xml.StartElement) (*Element, error) {
	if len(tag.Attr) > maxAttributes {
		return nil, fmt.Errorf("an element has more than %d attributes", maxAttributes)
	}
	c := &Element{Name: Name{Prefix: tag.Name.Space, Local: tag.Name.Local}, parent: e}
	e.Children = append(e.Children, c)
	for i, a := range tag.Attr {
		switch {
		case slices.ContainsFunc(tag.Attr[:i], func(b xml.Attr) bool { return a.Name == b.Name }):
			return nil, fmt.Errorf("the attribute %q is given twice", a.Name.Local)
		case a.Name.Space == "xmlns":
			c.declare(a.Name.Local, a.Value)
		case a.Name == xml.Name{Local: "xmlns"}:
			c.declare("", a.Value)
		default:
			c.Attributes = append(c.Attributes, Attribute{Name{Prefix: a.Name.Space, Local: a.Name.Local}, a.Value})
		}
	}
	err := c.resolve(&c.Name)
	for i := range c.Attributes {
		if name := &c.Attributes[i].Name; name.Prefix != "" && err == nil {
			err = c.resolve(name)
		}
	}
	return c, err
}

func (e *Element) resolve(n *Name) error {
	var declared bool
	if n.Namespace, declared = e.Lookup(n.Prefix); !declared {
		return fmt.Errorf("the prefix %q is not declared", n.Prefix)
	}
	return nil
}

// Set adds an attribute, and declares its prefix.
func (e *Element) Set(name Name, value string) {
	if name.Prefix != "" {
		e.declare(name.Prefix, name.Namespace)
	}
	e.Attributes = append(e.Attributes, Attribute{name, value})
}

func (e *Element) declare(prefix, namespace string) {
	if e.declared == nil {
		e.declared = map[string]string{}
	}
	e.declared[prefix] = namespace
}

// Lookup returns the namespace that a prefix stands for at e. The empty prefix
// gives the default namespace.
func (e *Element) Lookup(prefix string) (namespace string, declared bool) {
	for ; e != nil && !declared; e = e.parent {
		namespace, declared = e.declared[prefix]
	}
	return namespace, declared
}

// Is reports whether n is this name.
func (n Name) Is(namespace, local string) bool { return n.Namespace == namespace && n.Local == local }

// Attribute returns the value of an attribute. One with no prefix has no namespace.
func (e *Element) Attribute(namespace, local string) (value string, found bool) {
	for _, a := range e.Attributes {
		if a.Is(namespace, local) {
			return a.Value, true
		}
	}
	return "", false
}

// Child returns the first child with a local name, in any namespace, or nil.
func (e *Element) Child(local string) *Element {
	if e != nil {
		for _, c := range e.Children {
			if c.Local == local {
				return c
			}
		}
	}
	return nil
}

// Word returns the text without the white space around it.
func (e *Element) Word() string {
	if e == nil {
		return ""
	}
	return strings.Trim(e.Text, Space)
}
