package history

import (
	"bytes"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	day = 24 * time.Hour
	// recentRuns is how many runs a Summary lists.
	recentRuns = 120
)

// A Summary is the history of one test.
type Summary struct {
	// Day is exactly the last 24 hours. Week and Month start on the hour.
	Day, Week, Month Tally
	// Hours and Days end with the current one, in UTC.
	Hours [48]Period
	Days  [30]Period
	// Recent is the latest runs, oldest first.
	Recent []Run
}

// A Period is the tally of an hour or a day.
type Period struct {
	Start time.Time
	Tally
}

// Summarize reads the history of a test. It sums hours, not runs, and so stays quick.
func (s *Store) Summarize(id ID, now time.Time) (*Summary, error) {
	var (
		sum                   Summary
		key                   = id.key()
		dayStart              = now.Add(-day)
		wholeHours            = dayStart.Truncate(time.Hour).Add(time.Hour)
		weekStart, monthStart = now.Add(-7 * day).Truncate(time.Hour), now.Add(-30 * day).Truncate(time.Hour)
	)
	setStarts(sum.Hours[:], time.Hour, now)
	setStarts(sum.Days[:], day, now)
	err := s.db.View(func(tx *bolt.Tx) error {
		scan(bucket(tx, runsBucket), key, dayStart, wholeHours, func(key, value []byte) { sum.Day.count(decodeRun(key, value).State) })
		scan(bucket(tx, hoursBucket), key, monthStart, now.Truncate(time.Hour).Add(time.Hour), func(key, value []byte) {
			hour, tally := timeOf(key), decodeTally(value)
			sum.Month.add(tally)
			if !hour.Before(weekStart) {
				sum.Week.add(tally)
			}
			if !hour.Before(wholeHours) {
				sum.Day.add(tally)
			}
			addTo(sum.Hours[:], time.Hour, hour, tally)
			addTo(sum.Days[:], day, hour, tally)
		})
		sum.Recent = latest(bucket(tx, runsBucket), key, now)
		return nil
	})
	return &sum, err
}

func setStarts(periods []Period, length time.Duration, now time.Time) {
	for i := range periods {
		periods[i].Start = now.UTC().Truncate(length).Add(-time.Duration(len(periods)-1-i) * length)
	}
}

func addTo(periods []Period, length time.Duration, hour time.Time, tally Tally) {
	if offset := hour.Sub(periods[0].Start); offset >= 0 {
		periods[offset/length].add(tally)
	}
}

// scan visits a test's entries from one time up to but not including another.
func scan(b *bolt.Bucket, id []byte, from, to time.Time, visit func(key, value []byte)) {
	c, end := b.Cursor(), timedKey(id, to)
	for key, value := c.Seek(timedKey(id, from)); len(key) == keySize && bytes.Compare(key, end) < 0; key, value = c.Next() {
		visit(key, value)
	}
}

func latest(b *bolt.Bucket, id []byte, now time.Time) []Run {
	c := b.Cursor()
	var key, value []byte
	if next, _ := c.Seek(timedKey(id, now.Add(time.Microsecond))); next == nil {
		key, value = c.Last()
	} else {
		key, value = c.Prev()
	}
	var runs []Run
	for ; len(key) == keySize && bytes.HasPrefix(key, id) && len(runs) < recentRuns; key, value = c.Prev() {
		runs = append(runs, decodeRun(key, value))
	}
	slices.Reverse(runs)
	return runs
}
