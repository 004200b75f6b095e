package datatype

import "github.com/simrun-hpc/simrun/internal/engine/softfloat"

// SelectedReal gives the types of the kind that gfortran's SELECTED_REAL_KIND chooses, or nil.
func SelectedReal(precision, exponentRange int) (realType, complexType *Type) {
	switch {
	case precision <= 6 && exponentRange <= 37:
		return FReal, FComplex
	case precision <= 15 && exponentRange <= 307:
		return FDoublePrecision, FDoubleComplex
	case precision <= 18 && exponentRange <= 4931 && softfloat.LongDouble() == softfloat.Extended:
		return CLongDouble, CLongDoubleComplex
	case precision <= 33 && exponentRange <= 4931:
		return FReal16, FComplex32
	}
	return nil, nil
}

// SelectedInteger gives the type of the kind that SELECTED_INT_KIND chooses, or nil.
func SelectedInteger(digits int) *Type {
	switch {
	case digits <= 2:
		return FInteger1
	case digits <= 4:
		return FInteger2
	case digits <= 9:
		return FInteger
	case digits <= 18:
		return FInteger8
	case digits <= 38:
		return FInteger16
	}
	return nil
}

// Sized gives the Fortran type that has its size in its name, such as MPI_REAL8, or nil.
func Sized(kind Kind, size int) *Type {
	for _, t := range byCode[FLogical1.code:] {
		if t != nil && t.kind == kind && t.size == size {
			return t
		}
	}
	return nil
}

// PairOf gives the predefined pair of a value and an index, or nil.
func PairOf(value, index *Type) *Type {
	for _, t := range byCode {
		if t != nil && t.kind == Pair && t.terms[0].of == value && t.terms[1].of == index {
			return t
		}
	}
	return nil
}
