package schema

import "strings"

// A Summary is what the text of a module tells without being compiled, or even sound.
type Summary struct {
	Needs       []string // the modules that it imports, and the submodules that it includes
	BelongsTo   string   // empty unless it is a submodule
	HasFeatures bool
}

// Summarize reads a file in one quick pass.
func Summarize(data []byte) Summary {
	var s Summary
	text := decode(data)
	depth, end, keyword := 0, 0, ""
	for offset, token := range tokens(text) {
		if strings.Contains(text[end:offset], ";") {
			keyword = ""
		}
		end = offset + len(token)
		switch argument := strings.Trim(token, `"'`); {
		case token == "{":
			depth, keyword = depth+1, ""
		case token == "}":
			depth, keyword = depth-1, ""
		case depth != 1:
		case keyword == "":
			keyword = token
		case keyword == "import", keyword == "include":
			s.Needs = append(s.Needs, strings.Clone(argument))
		case keyword == "belongs-to":
			s.BelongsTo = strings.Clone(argument)
		case keyword == "feature":
			s.HasFeatures = true
		}
	}
	return s
}
