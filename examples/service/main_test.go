package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/trefoil/trefoil/cl"
)

// longRequest would take hours.
const longRequest = "/primes?below=4000000000"

// serve starts the service on a loopback port. The channel tells when the long request begins to be handled, and when that ends.
func serve(t *testing.T, limit time.Duration) (*httptest.Server, <-chan struct{}) {
	c, err := cl.NewContext()
	if err != nil {
		t.Fatal(err)
	}
	handler, err := newService(c, limit)
	if err != nil {
		t.Fatal(err)
	}
	steps := make(chan struct{}, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.RequestURI == longRequest {
			steps <- struct{}{}
			defer func() { steps <- struct{}{} }()
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.Close()
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return server, steps
}

func get(ctx context.Context, server *httptest.Server, path string) (status int, body string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+path, nil)
	if err != nil {
		return 0, "", err
	}
	response, err := server.Client().Do(request)
	if err != nil {
		return 0, "", err
	}
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), errors.Join(err, response.Body.Close())
}

func want(t *testing.T, server *httptest.Server, path string, status int, start string) {
	t.Helper()
	if got, body, err := get(t.Context(), server, path); err != nil || got != status || !strings.HasPrefix(body, start) {
		t.Errorf("%s: got %d %q and the error %v, want %d %q", path, got, body, err, status, start)
	}
}

func TestOthersAreServedBesideALongRequestUntilItsClientLeaves(t *testing.T) {
	server, steps := serve(t, time.Hour)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	ended := make(chan error, 1)
	go func() {
		_, _, err := get(ctx, server, longRequest)
		ended <- err
	}()
	<-steps
	for range 10 {
		want(t, server, "/primes?below=1000", http.StatusOK, "168\n")
		want(t, server, "/health", http.StatusOK, "ok\n")
	}
	want(t, server, "/primes?below=many", http.StatusBadRequest, "below must be")
	leave()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the long request ended with %v", err)
	}
	<-steps // the handler returns only when its kernel has stopped
}

func TestALongRequestIsStoppedAtTheLimit(t *testing.T) {
	server, _ := serve(t, 50*time.Millisecond)
	want(t, server, longRequest, http.StatusServiceUnavailable, "the count was stopped: context deadline exceeded")
}
