package syntax

import "github.com/trefoil/trefoil/internal/front/clc/token"

// Keyword is a reserved word, whichever way it was spelled.
type Keyword uint8

// The keywords. Those up to KeyAttribute can start a declaration.
const (
	NotKeyword Keyword = iota

	KeyVoid
	KeyBool
	KeyChar
	KeyShort
	KeyInt
	KeyLong
	KeyHalf
	KeyFloat
	KeyDouble
	KeySigned
	KeyUnsigned

	KeyConst
	KeyVolatile
	KeyRestrict
	KeyPrivate
	KeyGlobal
	KeyConstant
	KeyLocal
	KeyGeneric
	KeyReadOnly
	KeyWriteOnly
	KeyReadWrite

	KeyTypedef
	KeyExtern
	KeyStatic
	KeyAuto
	KeyRegister
	KeyInline
	KeyNoReturn
	KeyKernel
	KeyAutoType

	KeyStruct
	KeyUnion
	KeyEnum
	KeyTypeOf
	KeyTypeOfUnqualified
	KeyAlignAs
	keyUnsupportedType
	KeyAttribute

	KeySizeOf
	KeyAlignOf
	KeyVecStep
	keyGenericSelection
	keyStaticAssert
	keyExtension
	keyAsm
	keyLocalLabel
	keyHint // a calling convention or a pointer's nullability
	keyTrue
	keyFalse
	keyIf
	keyElse
	keyWhile
	keyDo
	keyFor
	keySwitch
	keyCase
	keyDefault
	keyGoto
	keyBreak
	keyContinue
	keyReturn
)

// keywords lists every spelling, the usual one first. Entry i has the token.Name i+1.
var keywords = [...]struct {
	text    string
	keyword Keyword
}{
	{"void", KeyVoid}, {"bool", KeyBool}, {"_Bool", KeyBool}, {"char", KeyChar}, {"short", KeyShort},
	{"int", KeyInt}, {"long", KeyLong}, {"half", KeyHalf}, {"float", KeyFloat}, {"double", KeyDouble},
	{"signed", KeySigned}, {"__signed", KeySigned}, {"__signed__", KeySigned}, {"unsigned", KeyUnsigned},
	{"const", KeyConst}, {"__const", KeyConst}, {"__const__", KeyConst},
	{"volatile", KeyVolatile}, {"__volatile", KeyVolatile}, {"__volatile__", KeyVolatile},
	{"restrict", KeyRestrict}, {"__restrict", KeyRestrict}, {"__restrict__", KeyRestrict},
	{"private", KeyPrivate}, {"__private", KeyPrivate}, {"global", KeyGlobal}, {"__global", KeyGlobal},
	{"constant", KeyConstant}, {"__constant", KeyConstant}, {"local", KeyLocal}, {"__local", KeyLocal},
	{"generic", KeyGeneric}, {"__generic", KeyGeneric},
	{"read_only", KeyReadOnly}, {"__read_only", KeyReadOnly},
	{"write_only", KeyWriteOnly}, {"__write_only", KeyWriteOnly},
	{"read_write", KeyReadWrite}, {"__read_write", KeyReadWrite},
	{"typedef", KeyTypedef}, {"extern", KeyExtern}, {"static", KeyStatic}, {"auto", KeyAuto},
	{"register", KeyRegister}, {"inline", KeyInline}, {"__inline", KeyInline}, {"__inline__", KeyInline},
	{"_Noreturn", KeyNoReturn}, {"kernel", KeyKernel}, {"__kernel", KeyKernel},
	{"struct", KeyStruct}, {"union", KeyUnion}, {"enum", KeyEnum},
	{"typeof", KeyTypeOf}, {"__typeof", KeyTypeOf}, {"__typeof__", KeyTypeOf}, {"_Alignas", KeyAlignAs},
	{"__attribute__", KeyAttribute}, {"__attribute", KeyAttribute},
	{"sizeof", KeySizeOf}, {"_Alignof", KeyAlignOf}, {"__alignof", KeyAlignOf}, {"__alignof__", KeyAlignOf},
	{"vec_step", KeyVecStep}, {"_Generic", keyGenericSelection}, {"_Static_assert", keyStaticAssert},
	{"__extension__", keyExtension}, {"__asm__", keyAsm}, {"__asm", keyAsm},
	{"__typeof_unqual__", KeyTypeOfUnqualified}, {"__typeof_unqual", KeyTypeOfUnqualified},
	{"__auto_type", KeyAutoType}, {"__label__", keyLocalLabel},
	{"_Complex", keyUnsupportedType}, {"__complex__", keyUnsupportedType}, {"_BitInt", keyUnsupportedType},
	{"_ExtInt", keyUnsupportedType}, {"__int128", keyUnsupportedType},
	{"__real__", keyUnsupportedType}, {"__imag__", keyUnsupportedType},
	{"_Nonnull", keyHint}, {"_Nullable", keyHint}, {"_Null_unspecified", keyHint},
	{"__cdecl", keyHint}, {"__stdcall", keyHint}, {"__fastcall", keyHint},
	{"true", keyTrue}, {"false", keyFalse}, {"if", keyIf}, {"else", keyElse}, {"while", keyWhile},
	{"do", keyDo}, {"for", keyFor}, {"switch", keySwitch}, {"case", keyCase}, {"default", keyDefault},
	{"goto", keyGoto}, {"break", keyBreak}, {"continue", keyContinue}, {"return", keyReturn},
}

// NewNames returns the table in which the tokens for a Parser must be interned.
func NewNames() *token.Names {
	var reserved [len(keywords)]string
	for i := range keywords {
		reserved[i] = keywords[i].text
	}
	return token.NewNames(reserved[:])
}

func (k Keyword) String() string {
	for i := range keywords {
		if keywords[i].keyword == k {
			return keywords[i].text
		}
	}
	return ""
}

// IsKeyword reports whether a token is a reserved word.
func IsKeyword(t token.Token) bool { return keywordOf(t) != NotKeyword }

func keywordOf(t token.Token) Keyword {
	if i := uint32(t.Name - 1); i < uint32(len(keywords)) {
		return keywords[i].keyword
	}
	return NotKeyword
}

func (k Keyword) isQualifier() bool { return k >= KeyConst && k <= KeyReadWrite }
