package ground

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const orders = `{"count":3,"results":[
{"id":"ord_1003","sku":"B-2","product":"Burr grinder","quantity":1,"status":"cancelled","total":120,"customer":"Ines Okafor","createdAt":"2026-01-07T09:30:00Z"},
{"id":"ord_1002","sku":"C-3","product":"Paper filters","quantity":14,"status":"pending","total":1259.5,"customer":"Tomás Varga","createdAt":"2026-01-06T09:30:00Z"},
{"id":"ord_1001","sku":"A-1","product":"Gooseneck kettle","quantity":11,"status":"pending","total":49.5,"customer":"Ines Okafor","createdAt":"2026-01-05T09:30:00Z"}]}`

func invented(result, answer string) []string {
	e := New()
	e.AddTool("search_orders", "Finds orders. Returns the 50 newest matches.")
	e.AddPrompt("What is in the shop for Acme?")
	e.AddResult(result)
	return unsourced(e, answer)
}

func unsourced(e *Evidence, answer string) []string {
	var texts []string
	for _, claim := range e.Check(answer) {
		if !claim.Grounded {
			texts = append(texts, claim.Text)
		}
	}
	return texts
}

func TestAUUIDIsGroundedExactlyIfItWasReturned(t *testing.T) {
	ids := []string{"52555d6d-f663-488d-8cb4-b86d45cadce0", "b86d45ca-f663-488d-8cb4-12345d67890d"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		high, low := random.Uint64(), random.Uint64()
		ids = append(ids, fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", high>>32, uint16(high>>16), uint16(high), low>>48, low<<16>>16))
	}
	for _, id := range ids {
		answer := "Its id is " + id + "."
		if got := invented(`{"id":"`+id+`"}`, answer); got != nil {
			t.Errorf("%s was returned, yet %q is reported", id, got)
		}
		if got := invented(`{"id":"none"}`, answer); !slices.Equal(got, []string{id}) {
			t.Errorf("%s was invented, yet reported are %q", id, got)
		}
	}
}

func TestTrueAnswersAreNotReported(t *testing.T) {
	for result, answers := range map[string][]string{
		orders: {
			"There are 3 orders.", "I found three orders for Acme. Two are pending.", "There are 2 pending orders and 1 cancelled order.",
			"1. ord_1001\n2. ord_1002\n3. ord_1003\n4. That is all.", "You could (1) wait, (2) cancel, (3) reorder or (4) call.",
			"Certainly! Looking at it, nothing stands out. However, Ines Okafor's order shipped. Meanwhile, others wait.",
			"It cost $1,259.50, or 1.259,50 €, about $1,300. Rounded: $1,260.", "Placed on January 5th, 2026 at 9:30 AM UTC (05/01/2026, 5 Jan 2026), a Monday.",
			"Together they come to $1,429.00.", "That is 26 units in total, 25 of them pending.", "The average is $476.33 and 67% are pending.",
			"Order 1001 (#1001, ORD-1001, `ord\\_1001`) is Pending.", "Each kettle is $4.50.", "2 orders cost more than $100.",
			"### Order Summary\n\n**Order Details:**\n- **Order ID:** ord_1003\n- **Unit Price:** $120.00\n- **Current Status:** Canceled\n- **Placed On:** 2026-01-07",
			"| # | Buyer Name | Product |\n|---|---|---|\n| 1 | Tomás Varga | Paper Filters |\n| 2 | Ines Okafor | Burr Grinder |",
			"Please provide an id, such as ord_1234.", "Give me the id (e.g., ord_12345).", "I used search_orders, which returns up to 50 matches.",
			"There are two ways to go on. One is to wait 5 days.", "Order 1: ord_1001\nOrder 2: ord_1002", "There are 2 customers.",
			"Note: Refunds are handled elsewhere. I'm sorry, I can't see IDs or SKUs of other shops.", "It is in ISO-8601, as UTF-8 JSON.",
			"- Gooseneck kettle\n- Burr grinder\n- Total: three", "There are 0 refunded orders.", "Fourteen filters were ordered.",
		},
		"[FILE] a.txt\n[FILE] notes.md\n[DIR] src":   {"There are 2 files and 1 folder: a.txt, /home/notes.md and src. 3 entries."},
		`{"items":[],"total":0}`:                     {"I found 0 orders.", "No orders exist. Sorry!"},
		`{"items":[{"n":"x"},{"n":"y"}],"total":57}`: {"Here are 2 of 57 items; 55 more items remain."},
		`{"sha":"9fceb02d0ae598e95dc970b74767f19372d61af8","cents":4950,"version":"1.4.2","bytes":2048}`: {"Commit 9fceb02 costs $49.50, is v1.4.2 and takes 2 KB."},
	} {
		for _, answer := range answers {
			if got := invented(result, answer); len(got) > 0 {
				t.Errorf("%q: reported %q", answer, got)
			}
		}
	}
}

func TestInventionsAreReported(t *testing.T) {
	for answer, want := range map[string]string{
		"There are 7 orders.":                  "7",
		"There are twenty-one pending orders.": "twenty-one",
		"Quantity: 8":                          "8",
		"Its total is $59.99.":                 "59.99",
		"See ord_1004.":                        "ord_1004",
		"See ord_100.":                         "ord_100",
		"See order #4521.":                     "4521",
		"Its SKU is D-4.":                      "D-4",
		"Write to ines@shop.example.":          "ines@shop.example",
		"It was placed by Henrik Lindqvist.":   "Henrik Lindqvist",
		"It was placed by Ines Lindqvist.":     "Ines Lindqvist",
		"You can ask ines@shop.example.":       "ines@shop.example",
		"You can track it with TRK-88213.":     "TRK-88213",
		"ord_1001 is pending. See T-42.":       "T-42",
		"ord_1001 is pending. Invoice: 2048":   "2048",
		"ord_1001 is pending. It scored 713.":  "713",
		"Customer: Zanele":                     "Zanele",
	} {
		if got := invented(orders, answer); !slices.Equal(got, []string{want}) {
			t.Errorf("%q: reported %q, want %q", answer, got, want)
		}
	}
}

func TestStates(t *testing.T) {
	for _, example := range []struct {
		value   string
		yes, no []string
	}{
		{"3", []string{"There are 3.", "**Three** orders", "3.00 kg", "Total:3", "Orders - 3"}, []string{"13", "3.5", "thirty-three", "3. See below", "ord_3", "on 3 May", "at 3:30", "it is -3", "three hundred"}},
		{"0", []string{"0", "There are no orders.", "None.", "I don't see any"}, []string{"10", "No, there are 2.", "No problem! There are 2."}},
		{"1259.5", []string{"$1,259.50", "1.259,50 €", "1 259.5"}, []string{"1,260", "259.5"}},
		{"2345", []string{"two thousand three hundred and forty-five", "2,345", "2.345 Stück"}, []string{"two thousand", "2.3450"}},
		{"120", []string{"a hundred and twenty", "one hundred twenty", "120ms"}, []string{"a hundred"}},
		{"1.2e6", []string{"1.2 million", "1,200,000"}, []string{"1.2"}},
		{"-2.5", []string{"\u22122.5", "2.5 below zero"}, []string{"25"}},
		{"3.3333333", []string{"3.33"}, []string{"3", "3.4"}},
		{"49.50", []string{"$49.5"}, []string{"149.50"}},
		{"in_transit", []string{"It is In  Transit.", "`in\\_transit`"}, []string{"in transition"}},
		{"ord_10", []string{"ORD_10."}, []string{"ord_100"}},
		{"José", []string{"JOSE did"}, []string{"Joseph"}},
		{"東京", []string{"場所は東京です"}, []string{"京都"}},
	} {
		for _, answer := range slices.Concat(example.yes, example.no) {
			if got := States(answer, example.value); got != slices.Contains(example.yes, answer) {
				t.Errorf("States(%q, %v) = %t", answer, example.value, got)
			}
		}
	}
}

func BenchmarkCheckOnALargeResult(b *testing.B) {
	var rows []string
	for i := range 1000 {
		rows = append(rows, fmt.Sprintf(`{"id":"ord_%d","customer":"Ines Okafor","quantity":%d,"price":%d.5,"tax":%d}`, i, i%7, i*3, i%19))
	}
	result, answer := "["+strings.Join(rows, ",")+"]", strings.Repeat("See ord_7, for 2 units at 8,123,456.78, by Henrik Lindqvist. ", 20)
	for b.Loop() {
		invented(result, answer)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(orders, "1. Ines has 3 orders, e.g. ord_1001… on 5 Jan\n|a|\n|---|")
	f.Fuzz(func(t *testing.T, result, answer string) {
		if first, second := invented(result, answer), invented(result, answer); !slices.Equal(first, second) {
			t.Errorf("one answer was graded %q and then %q", first, second)
		}
	})
}
