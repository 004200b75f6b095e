package source

import (
	"encoding/binary"
	"iter"
	"runtime"
)

// A Machine is the state of one frame of a running program, in the middle of a call.
type Machine struct {
	PC          uint64 // the return address, less the bias
	Bias        uint64 // at which the module is loaded
	Bottom, Top uint64
	// Register gives one that calls preserve, by its number in DWARF.
	Register func(number int) (uint64, bool)
	Read     func(address uint64) (uint64, bool)
}

// A Location is where the pieces of a variable are. One that has none is not in use.
type Location []piece

type piece struct {
	size  int64 // 0 for all
	state pieceState
	value uint64 // or address
}

type pieceState uint8

const (
	absent pieceState = iota
	lost              // in a register that the call has overwritten, or beyond this reader
	inMemory
	computed
)

// At is the location of what lies at an address.
func At(address uint64) Location { return Location{{state: inMemory, value: address}} }

// Address gives that of a variable which is all in memory.
func (l Location) Address() (uint64, bool) {
	if len(l) != 1 || l[0].size != 0 || l[0].state != inMemory {
		return 0, false
	}
	return l[0].value, true
}

// Lost reports a variable that is in use, but cannot be found.
func (l Location) Lost() bool { return len(l) == 1 && l[0].state == lost }

// Word gives the pointer at an offset, or 0. isLost is for one that is in use, but cannot be read.
func (l Location) Word(offset int64, read func(uint64) (uint64, bool)) (word uint64, isLost bool) {
	for _, p := range l {
		switch {
		case p.size != 0 && offset >= p.size:
			offset -= p.size
		case p.state == inMemory:
			word, _ = read(p.value + uint64(offset))
			return word, false
		case p.state == computed && offset == 0:
			return p.value, false
		default:
			return 0, p.state == lost
		}
	}
	return 0, false
}

// DWARF's operations.
const (
	opAddress        = 0x03
	opDeref          = 0x06
	opConst1u        = 0x08
	opConst8s        = 0x0f
	opConstu         = 0x10
	opConsts         = 0x11
	opAnd            = 0x1a
	opMinus          = 0x1c
	opMul            = 0x1e
	opPlus           = 0x22
	opPlusConst      = 0x23
	opShiftLeft      = 0x24
	opLiteral        = 0x30
	opRegister       = 0x50
	opRegisterOffset = 0x70
	opRegisterNumber = 0x90
	opFrameOffset    = 0x91
	opPiece          = 0x93
	opFrameTop       = 0x9c
	opValue          = 0x9f
	opAddressIndex   = 0xa1
	opEntryValue     = 0xa3
	opGNUEntryValue  = 0xf3
)

// A cursor reads DWARF's numbers, and gives zeros past its end.
type cursor []byte

func (c *cursor) bytes(n uint64) []byte {
	taken := (*c)[:min(n, uint64(len(*c)))]
	*c = (*c)[len(taken):]
	return taken
}

func (c *cursor) fixed(size uint64) uint64 {
	var word [wordSize]byte
	copy(word[:], c.bytes(size))
	return binary.LittleEndian.Uint64(word[:])
}

func (c *cursor) unsigned() uint64 {
	value, length := binary.Uvarint(*c)
	c.bytes(uint64(max(length, 1)))
	return value
}

// signed differs from binary.Varint, which folds the sign into the lowest bit.
func (c *cursor) signed() uint64 {
	before := len(*c)
	value := c.unsigned()
	return extendSign(value, 7*(before-len(*c)))
}

func extendSign(value uint64, bits int) uint64 {
	unused := max(64-bits, 0)
	return uint64(int64(value<<unused) >> unused)
}

func (m *Machine) register(number int, u *debugUnit) (uint64, bool) {
	if runtime.GOARCH == "amd64" && number == 7 || runtime.GOARCH == "arm64" && number == 31 {
		return m.Bottom, !u.hidesPushes
	}
	return m.Register(number)
}

// evaluate runs an expression of a unit, in a function whose variables count from frameBase.
func (m *Machine) evaluate(code cursor, u *debugUnit, frameBase []byte) (pieces Location) {
	var stack []uint64
	state := absent
	push := func(value uint64, ok bool) {
		if stack = append(stack, value); !ok {
			state = lost
		} else if state == absent {
			state = inMemory
		}
	}
	pop := func() (top uint64) {
		if n := len(stack); n > 0 {
			top, stack = stack[n-1], stack[:n-1]
		}
		return top
	}
	isValue := func() {
		if state != lost {
			state = computed
		}
	}
	for len(code) > 0 {
		switch op := int(code.fixed(1)); {
		case op == opAddress:
			push(m.Bias+code.fixed(wordSize), true)
		case op == opAddressIndex:
			table := cursor(u.addresses)
			table.bytes(code.unsigned() * wordSize)
			push(m.Bias+table.fixed(wordSize), true)
		case op == opDeref:
			if address := pop(); state != lost {
				push(m.Read(address))
			}
		case opConst1u <= op && op <= opConst8s:
			size := 1 << ((op - opConst1u) / 2)
			if value := code.fixed(uint64(size)); op%2 == 0 {
				push(value, true)
			} else {
				push(extendSign(value, 8*size), true)
			}
		case op == opConstu:
			push(code.unsigned(), true)
		case op == opConsts:
			push(code.signed(), true)
		case op == opPlusConst:
			push(pop()+code.unsigned(), true)
		case op == opAnd || op == opMinus || op == opMul || op == opPlus || op == opShiftLeft:
			b, a := pop(), pop()
			push(map[int]uint64{opAnd: a & b, opMinus: a - b, opMul: a * b, opPlus: a + b, opShiftLeft: a << b}[op], true)
		case opLiteral <= op && op < opRegister:
			push(uint64(op-opLiteral), true)
		case opRegister <= op && op < opRegisterOffset:
			push(m.register(op-opRegister, u))
			isValue()
		case opRegisterOffset <= op && op < opRegisterNumber:
			value, ok := m.register(op-opRegisterOffset, u)
			push(value+code.signed(), ok)
		case op == opFrameOffset:
			base := m.evaluate(frameBase, u, nil)
			if offset := code.signed(); len(base) == 1 && base[0].state != lost {
				push(base[0].value+offset, true)
			} else {
				state = lost
			}
		case op == opFrameTop:
			push(m.Top, true)
		case op == opValue:
			isValue()
		case op == opEntryValue || op == opGNUEntryValue:
			code.bytes(code.unsigned())
			state = lost
		case op == opPiece:
			pieces, state = append(pieces, piece{int64(code.unsigned()), state, pop()}), absent
		default:
			return append(pieces, piece{state: lost})
		}
	}
	if state != absent {
		pieces = append(pieces, piece{0, state, pop()})
	}
	return pieces
}

// The kinds of entry in a location list of DWARF 5.
const (
	listOffsetPair  = 4
	listBase        = 6
	listStartEnd    = 7
	listStartLength = 8
)

// listed finds the expression for an instruction in one of the unit's location lists.
func (u *debugUnit) listed(offset int64, pc uint64) []byte {
	for instructions, code := range u.locations(offset) {
		if instructions[0] <= pc && pc < instructions[1] {
			return code
		}
	}
	return nil
}

func (u *debugUnit) locations(offset int64) iter.Seq2[[2]uint64, []byte] {
	return func(yield func([2]uint64, []byte) bool) { u.readList(offset, yield) }
}

func (u *debugUnit) readList(offset int64, yield func([2]uint64, []byte) bool) {
	list, base := cursor(u.lists), u.base
	for list.bytes(uint64(offset)); len(list) > 0; {
		var start, end uint64
		var code []byte
		if u.oldLists {
			if start, end = list.fixed(wordSize), list.fixed(wordSize); start == 0 && end == 0 {
				return
			} else if start == ^uint64(0) {
				base = end
				continue
			}
			start, end, code = base+start, base+end, list.bytes(list.fixed(2))
		} else {
			switch list.fixed(1) {
			case listOffsetPair:
				start, end = base+list.unsigned(), base+list.unsigned()
			case listBase:
				base = list.fixed(wordSize)
				continue
			case listStartEnd:
				start, end = list.fixed(wordSize), list.fixed(wordSize)
			case listStartLength:
				start = list.fixed(wordSize)
				end = start + list.unsigned()
			default:
				return
			}
			code = list.bytes(list.unsigned())
		}
		if !yield([2]uint64{start, end}, code) {
			return
		}
	}
}
