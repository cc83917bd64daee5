package load

import (
	"math"
	"time"
)

// A schedule says when each call is due. Times count from the start of the run.
type schedule struct {
	// calls is how many there are, or 0 if only the duration ends the run.
	calls    int
	duration time.Duration
	rate     float64
}

func newSchedule(options *Options) schedule {
	s := schedule{calls: options.Calls, duration: options.Duration, rate: options.Rate}
	if s.rate > 0 && s.duration > 0 {
		// The margin keeps 1.1 s at 100 a second from rounding up to 111 calls.
		s.calls = max(1, int(math.Ceil(s.rate*s.duration.Seconds()-1e-6)))
	}
	return s
}

// next says when call n, counted from 0, is due for a session that is free
// now. At a fixed rate that may be long past. ok is false if the run is over.
func (s schedule) next(n int, now time.Duration) (due time.Duration, ok bool) {
	if s.calls > 0 && n >= s.calls {
		return 0, false
	}
	if s.rate == 0 {
		return now, s.duration == 0 || now < s.duration
	}
	return s.timeFor(n), s.duration == 0 || now <= s.duration+s.slack()
}

// timeFor is how long n calls take at the fixed rate, or 0 without one.
func (s schedule) timeFor(n int) time.Duration {
	if s.rate == 0 {
		return 0
	}
	const longest = 1 << 62
	return time.Duration(min(float64(n)*float64(time.Second)/s.rate, longest))
}

// slack is how far behind a run at a fixed rate may end and still have kept up.
func (s schedule) slack() time.Duration { return max(time.Second, s.timeFor(s.calls)/10) }

// keptUp reports whether a run held its rate, given how many calls it started and when it started the last.
func (s schedule) keptUp(started int, lastStart time.Duration) bool {
	return s.rate == 0 || started == s.calls && lastStart <= s.timeFor(s.calls)+s.slack()
}
