package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"regexp"
)

var signInLink = regexp.MustCompile(`(?m)^dashboard: ((http://127\.0\.0\.1:\d+)\S+)$`)

// fetch returns a page of the lab's dashboard, to one who has followed the link that the lab printed.
func (s *session) fetch(path string) (string, error) {
	printed, err := os.ReadFile(s.output)
	link := signInLink.FindStringSubmatch(string(printed))
	if link == nil {
		return "", errors.Join(err, errors.New("the operator has printed no link to a dashboard"))
	}
	jar, err := cookiejar.New(nil)
	if err != nil {
		return "", err
	}
	browser := &http.Client{Jar: jar, Timeout: patience}
	var page []byte
	for _, url := range []string{link[1], link[2] + path} {
		reply, err := browser.Get(url)
		if err != nil {
			return "", err
		}
		page, err = io.ReadAll(reply.Body)
		reply.Body.Close()
		if s.witness.saw("the dashboard", string(page)); err != nil || reply.StatusCode != http.StatusOK {
			return "", errors.Join(err, fmt.Errorf("the dashboard answers %s", reply.Status))
		}
	}
	return string(page), nil
}

func (s *session) page(args []string) (bool, string, error) {
	text, err := s.fetch(args[0])
	if err != nil {
		return false, "", err
	}
	ok, err := matches(args[1], text)
	return ok, text, err
}
