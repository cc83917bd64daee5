package httpclient

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	mathrand "math/rand/v2"
	"strconv"
)

type traceKey struct{}

// NewTraceID returns a W3C trace id.
func NewTraceID() string {
	var id [16]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// WithTrace makes each request under ctx a span of the given trace.
func WithTrace(ctx context.Context, traceID string) context.Context {
	return context.WithValue(ctx, traceKey{}, traceID)
}

// WithTraceOf gives ctx the trace of another context.
func WithTraceOf(ctx, other context.Context) context.Context {
	return context.WithValue(ctx, traceKey{}, other.Value(traceKey{}))
}

func traceparent(ctx context.Context) string {
	traceID, ok := ctx.Value(traceKey{}).(string)
	if !ok {
		traceID = NewTraceID()
	}
	// A span's id need only differ from the others. The top bit keeps it at 16 digits.
	return "00-" + traceID + "-" + strconv.FormatUint(mathrand.Uint64()|1<<63, 16) + "-01"
}
