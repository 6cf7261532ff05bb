package e2e

import (
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// mostRejects bounds how many of one page's entries are looked at again, on the page that rejects each.
const mostRejects = 3

var (
	// dashboardLine finds the lab's link, or the address in the log of plumb serve.
	dashboardLine = regexp.MustCompile(`dashboard(?:=|: )((http://[0-9.:]+)\S*)`)

	// pageLink finds the links that lead to another page, and not to a part of the same.
	pageLink = regexp.MustCompile(`href="(/(?:timeline|rollouts|targets/[^"?]*(?:/reject\?[^"]*)?))(?:\?namespace=[^"]*)?"`)

	tag = regexp.MustCompile(`<[^>]*>`)
)

// withDashboard returns the operator's arguments. The lab has a dashboard without being asked.
func withDashboard(args []string) []string {
	if args[0] != "serve" {
		return args
	}
	return append(args, "--dashboard-address", "127.0.0.1:0")
}

// A visitor is signed in to the dashboard, with no browser.
type visitor struct {
	base   string
	client http.Client
}

// signIn uses the kubeconfig's token, and sets $DASHBOARD and $DASHBOARD_LINK.
func (s *session) signIn() error {
	var found []string
	err := s.await(func() error {
		printed, _ := os.ReadFile(s.output)
		if found = dashboardLine.FindStringSubmatch(string(printed[:strings.LastIndexByte(string(printed), '\n')+1])); found == nil {
			return errors.New("the operator has not said where its dashboard is")
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.ts.Setenv("DASHBOARD_LINK", found[1])
	s.ts.Setenv("DASHBOARD", found[2])
	s.witness.forbid(s.api.token)
	jar, _ := cookiejar.New(nil) // It has no way to fail.
	s.visitor = &visitor{found[2], http.Client{Jar: jar, Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
	reply, err := s.visitor.client.PostForm(found[2]+"/signin", url.Values{"token": {s.api.token}, "namespace": {s.api.namespace}})
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusSeeOther {
		return fmt.Errorf("signing in to the dashboard: %s", reply.Status)
	}
	return nil
}

// fetchPage shows the witness a page, and returns it.
func (s *session) fetchPage(path string) (page string, status int, err error) {
	reply, err := s.visitor.client.Get(s.visitor.base + path)
	if err != nil {
		return "", 0, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	s.witness.saw("the dashboard's page "+path, html.UnescapeString(string(body)))
	return string(body), reply.StatusCode, err
}

// crawl shows the witness a page, and all that its links lead to.
func (s *session) crawl(first string) error {
	for paths, i := []string{first}, 0; i < len(paths); i++ {
		page, status, err := s.fetchPage(paths[i])
		if err != nil {
			return err
		}
		// Any other failure may be the script's doing, as when it deletes a CRD.
		if slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusInternalServerError}, status) {
			return fmt.Errorf("the dashboard's page %s has status %d: %.1000s", paths[i], status, textOf(page))
		}
		rejects := 0
		for _, match := range pageLink.FindAllStringSubmatch(page, -1) {
			link := html.UnescapeString(match[1])
			if strings.Contains(link, "/reject?") {
				if rejects++; rejects > mostRejects {
					continue
				}
			}
			if !slices.Contains(paths, link) {
				paths = append(paths, link)
			}
		}
	}
	return nil
}

// textOf returns a page's words, with one space between each two.
func textOf(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(page, " "))), " ")
}

func (s *session) page(args []string) (bool, string, error) {
	path := args[0]
	if !strings.HasPrefix(path, "/") {
		path = "/targets/" + s.api.namespace + "/" + path
	}
	page, status, err := s.fetchPage(path)
	if err != nil || status != http.StatusOK {
		return false, "", errors.Join(err, fmt.Errorf("status %d: %.1000s", status, textOf(page)))
	}
	ok, err := matches(args[1], textOf(page))
	return ok, textOf(page), err
}

// browse has the witness see every page, or hands the arguments to the Site's browser.
func (s *session) browse(args []string) error {
	switch {
	case args[0] == "crawl":
		return s.crawl("/")
	case s.site.Browser == nil:
		return errUsage
	default:
		return s.site.Browser(s.ts, args)
	}
}
