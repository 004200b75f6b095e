package topology

import (
	"fmt"
	"math"
	"slices"
)

// Dims lays size ranks out in a grid. It returns a copy of dims in which the zeros are replaced, in
// descending order, so that the product is size and the largest and smallest are as close as can be.
func Dims(size int, dims []int) ([]int, error) {
	if size < 1 || size > math.MaxInt32 {
		return nil, fmt.Errorf("%w: a grid cannot have %d ranks", ErrDims, size)
	}
	rest, free := size, 0
	for i, d := range dims {
		switch {
		case d < 0:
			return nil, fmt.Errorf("%w: dimension %d is %d", ErrDims, i, d)
		case d == 0:
			free++
		case rest%d != 0:
			return nil, fmt.Errorf("%w: %v do not divide %d ranks", ErrDims, dims, size)
		default:
			rest /= d
		}
	}
	if free == 0 && rest != 1 {
		return nil, fmt.Errorf("%w: %v do not make %d ranks", ErrDims, dims, size)
	}
	filled := slices.Clone(dims)
	factors := closestFactors(rest, free)
	for i := range filled {
		if filled[i] == 0 {
			filled[i], factors = factors[0], factors[1:]
		}
	}
	return filled, nil
}

// closestFactors splits n into count descending factors with the least spread.
func closestFactors(n, count int) []int {
	primes := primeFactors(n)
	if count >= len(primes) {
		slices.Reverse(primes)
		return append(primes, slices.Repeat([]int{1}, count-len(primes))...)
	}
	s := factorSearch{divisors: divisors(n), trial: make([]int, count), spread: math.MaxInt}
	s.place(0, n)
	return s.best
}

// A factorSearch tries descending factorisations, from the lexicographically smallest up.
type factorSearch struct {
	divisors    []int
	trial, best []int
	spread      int // of best
}

func (s *factorSearch) place(at, rest int) {
	left := len(s.trial) - at
	if left == 0 {
		// Of two with the same spread, MPICH takes the one whose smallest factors are larger.
		if spread := s.trial[0] - s.trial[at-1]; spread < s.spread || spread == s.spread && hasLargerTail(s.trial, s.best) {
			s.best, s.spread = slices.Clone(s.trial), spread
		}
		return
	}
	// The largest of the remaining factors is at least their geometric mean, and the smallest at most.
	first, _ := slices.BinarySearch(s.divisors, int(math.Ceil(root(rest, left)-roundingSlack)))
	for _, d := range s.divisors[first:] {
		if d > rest || at > 0 && d > s.trial[at-1] {
			return
		}
		if rest%d != 0 {
			continue
		}
		s.trial[at] = d
		if left > 1 && s.trial[0]-int(root(rest/d, left-1)+roundingSlack) > s.spread {
			return
		}
		s.place(at+1, rest/d)
	}
}

func hasLargerTail(a, b []int) bool {
	for i := range slices.Backward(a) {
		if a[i] != b[i] {
			return a[i] > b[i]
		}
	}
	return false
}

const roundingSlack = 1e-6

func root(n, degree int) float64 { return math.Pow(float64(n), 1/float64(degree)) }

// primeFactors lists the prime factors of n in ascending order, with repeats.
func primeFactors(n int) []int {
	var primes []int
	for p := 2; p*p <= n; p++ {
		for ; n%p == 0; n /= p {
			primes = append(primes, p)
		}
	}
	if n > 1 {
		primes = append(primes, n)
	}
	return primes
}

// divisors lists the divisors of n in ascending order.
func divisors(n int) []int {
	var all []int
	for d := 1; d*d <= n; d++ {
		if n%d == 0 {
			all = append(all, d, n/d)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
