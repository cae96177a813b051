// Package syntax parses preprocessed OpenCL C, one file-scope declaration at a time.
//
// The parser knows which names are types and nothing else about meaning. It reports each syntax
// error, skips to the end of the statement and goes on, so a tree is always well formed. Time is
// linear in the number of tokens, and no path through a tree is longer than a small multiple of
// MaxOperators, MaxChain and MaxNesting, so trees may be walked recursively.
package syntax

import (
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

const (
	// MaxNesting bounds how deeply brackets, statements and prefix operators nest. Clang stops at
	// 256 brackets.
	MaxNesting = 2048
	// MaxChain bounds the links of a chain of "else if" or "?:", with those of the chains around it.
	MaxChain = 50_000
	// MaxOperators bounds the binary and postfix operators on one path through an expression: a sum
	// may have so many terms, however large each is.
	MaxOperators = 50_000
)

// Ref names a node of the declaration that was parsed last. The zero Ref is no node, or an empty list.
type Ref int32

// Node is a piece of syntax. Kind says what its fields hold; a list is linked by Next.
type Node struct {
	Kind Kind
	Op   token.Kind
	// Value is a Keyword, a count or a flag, as Kind says.
	Value      uint16
	Name       token.Name
	Pos        source.Pos
	A, B, C, D Ref
	Next       Ref
}

// Kind is the kind of a Node.
type Kind uint8

// The kinds of node. Square brackets mark what may be absent.
const (
	None Kind = iota

	Ident           // Name
	Number          // Name
	Char            // Name
	String          // Name, then the adjacent String [A]
	Boolean         // Value
	Paren           // (A)
	Prefix          // Op A
	Postfix         // A Op
	Binary          // A Op B, assignments and the comma included; Value is NoContract or 0
	Conditional     // A ? [B] : C
	Call            // A(list B); an argument may be a TypeName
	Index           // A[B]
	Member          // A Op Name
	Cast            // (A)B
	CompoundLiteral // (A)B, where B is Braces
	Measure         // the Keyword Value (sizeof, _Alignof or vec_step) of the expression or TypeName A
	Generic         // _Generic(A, list B)
	Association     // [A]: B
	StatementValue  // (A), where A is a Block

	Braces          // {list A}
	Designated      // list A = B
	FieldDesignator // .Name
	IndexDesignator // [A], or with B the range [A ... B]

	Declaration  // the specifiers in list A, the Declarators in list B
	Definition   // a Declaration of one function, with the body C
	TypeName     // a Declaration with one Declarator, for casts and parameters
	StaticAssert // _Static_assert(A, [B])
	// Declarator declares [Name], with the attributes in list B, the initialiser [C] and the bit
	// width [D]. Its type comes of applying list A, in order, to that of the specifiers.
	Declarator
	PointerTo  // * with the qualifiers in list A
	ArrayOf    // of [A] elements, with the qualifiers in list B
	FunctionOf // the TypeNames in list A; Value is Variadic or 0

	Word          // the Keyword Value, as a specifier or qualifier
	TypedefName   // Name, which may be undeclared
	Tagged        // the Keyword Value (struct, union or enum) [Name] [: the TypeName C] [Body A], attributes in list B
	Body          // the Declarations or Enumerators in list A; Value is the #pragma pack in force
	Enumerator    // Name [= A]
	TypeOf        // the Keyword Value (typeof or __typeof_unqual__) of A, an expression or a TypeName
	Attribute     // Name(list A); an argument may be a TypeName; those of a hint are left out; Value is WrongVendor or 0
	AssemblyLabel // asm(the String A), among a Declarator's attributes
	AlignAs       // _Alignas(A), an expression or a TypeName

	Block       // {list A}, with the End B; also the labels and statement that an "if" or loop controls
	End         // a closing brace
	Expression  // [A];
	If          // if (A) B [else C]
	While       // while (A) B; Value is an unroll count, UnrollFully or 0, as for Do and For
	Do          // do B while (A)
	For         // for ([C] [A]; [D]) B
	Switch      // switch (A) B
	Case        // case A [... B]:
	Default     // default:
	Label       // Name:
	LocalLabels // __label__ and the Idents in list A
	Goto        // goto Name
	Break
	Continue
	Return     // return [A]
	Attributed // the attributes in list A, on the statement B

	Assembly        // asm(the String A : list B : list C), where the lists hold the outputs and the inputs
	AssemblyOperand // the String A [(B)]
)

// Values of Node.Value.
const (
	NoContract  = 1
	WrongVendor = 1
	Variadic    = 1
	UnrollFully = 1<<16 - 1
)
