package canton

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// listLimit is the most elements that a list route gives.
const listLimit = 200

func (s *Server) version() Object {
	return Object{"version": cmp.Or(s.Release, "3.5") + ".1", "features": Object{
		"experimental": Object{}, "userManagement": Object{"supported": true, "maxRightsPerUser": 1, "maxUsersPageSize": 1},
		"partyManagement": Object{"maxPartiesPageSize": 1}, "packageFeature": Object{"maxVettedPackagesPageSize": 1},
		"offsetCheckpoint": Object{"maxOffsetCheckpointEmissionDelay": Object{"seconds": 1, "nanos": 0}},
	}}
}

func (s *Server) read(r *http.Request) ([]byte, request) {
	body, _ := io.ReadAll(r.Body)
	s.conformRequest("openapi", operation(r.Pattern, "requestBody"), body)
	return body, parse(body)
}

// page gives at most two updates, and refuses a limit of 100 when faulty.
func (s *Server) page(w http.ResponseWriter, r *http.Request) {
	body, asked := s.read(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case asked.EndInclusive != nil && *asked.EndInclusive < 1:
		s.refuse(w, http.StatusBadRequest, failure("NON_POSITIVE_OFFSET", 8, 3))
	case !s.knows(body):
		s.refuse(w, http.StatusNotFound, failure("PACKAGE_NAMES_NOT_FOUND", 11, 5))
	case s.Faulty && len(r.FormValue("limit")) > 2:
		s.refuse(w, http.StatusRequestEntityTooLarge, failure("JSON_API_MAXIMUM_LIST_ELEMENTS_NUMBER_REACHED", 2, 10))
	default:
		var page []string
		for _, element := range s.between(asked.BeginExclusive, asked.EndInclusive) {
			if len(page) < 2 {
				page = append(page, string(element.JSON))
			}
		}
		s.reply(w, r, []byte("["+strings.Join(page, ",")+"]"))
	}
}

// active leaves out the contracts in flight as 3.7 does, unless they are asked for.
func (s *Server) active(asked request) []Object {
	return slices.DeleteFunc(append([]Object{}, s.Active...), func(entry Object) bool {
		return s.Release == "3.7" && !asked.IncludeIncompleteReassignments && entry["contractEntry"].(Object)["JsActiveContract"] == nil
	})
}

func (s *Server) listActive(w http.ResponseWriter, r *http.Request) {
	_, asked := s.read(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.Active) > listLimit {
		s.refuse(w, http.StatusRequestEntityTooLarge, failure("JSON_API_MAXIMUM_LIST_ELEMENTS_NUMBER_REACHED", 2, 10))
		return
	}
	s.reply(w, r, encode(s.active(asked)))
}

// pageActive is the paged route as the early releases of 3.5 have it, which is a GET with a body.
func (s *Server) pageActive(w http.ResponseWriter, r *http.Request) {
	_, asked := s.read(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	first, _ := strconv.Atoi(asked.PageToken) // None is the start.
	rest := s.active(asked)[first:]
	page := Object{"activeAtOffset": s.end(), "activeContracts": rest[:min(len(rest), listLimit)]}
	if len(rest) > listLimit {
		page["nextPageToken"] = strconv.Itoa(first + listLimit)
	}
	s.reply(w, r, encode(page))
}
