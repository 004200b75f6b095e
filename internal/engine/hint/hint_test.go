package hint

import "testing"

func TestLargestSoft(t *testing.T) {
	for triplets, want := range map[string]int{
		"4": 4, "0:100": 9, " 2 : 10 : 2 , 7": 8, "1,2,4,8,16": 8, "+3:+5": 5, "20:1:-4": 8, "7:1:-3": 7,
		"-5:30:7": 9, "10:12": -1, "-4:-2": -1, "5:5:-1": 5, "0": 0,
	} {
		if got, err := LargestSoft(triplets, 9); got != want || err != nil {
			t.Errorf("%q allows %d of 9 (error: %v), want %d", triplets, got, err, want)
		}
	}
	for _, triplets := range []string{"", "1,", "two", "4:1", "1:4:0", "1:4:-1", "1:2:1:1", "+ 3", "1:99999999999"} {
		if _, err := LargestSoft(triplets, 9); err == nil {
			t.Errorf("%q was accepted", triplets)
		}
	}
}
