package amd64

// This file is the table of instructions: a constant for each form, and a row that says how to encode
// it, taken from the Intel manual's opcode column. The tests try every row, so a new one needs none.
//
// Selection steps from one constant to the next, as from the form for 32-bit lanes to that for
// 64-bit ones, or from bytes to words. So add a constant after such a group, and never within it.

import "github.com/trefoil/trefoil/internal/back/machine"

// The instructions. Without a suffix is the form with a register
// destination; I takes an immediate, St stores, and K writes a mask register.
const (
	opMOV machine.Op = machine.FirstTargetOp + iota
	opMOVSt
	opMOVBSt
	opMOVI
	opMOVZXB
	opMOVZXW
	opMOVSXB
	opMOVSXW
	opMOVSXD
	opLEA
	opADD
	opSUB
	opAND
	opOR
	opXOR
	opIMUL
	opCMP
	opTEST
	opANDI
	opORI
	opXORI
	opCMPI
	opIMULI
	opSHLI
	opSHRI
	opSARI
	opROLI
	opSHLX
	opSHRX
	opSARX
	opBEXTR
	opMUL1
	opIMUL1
	opDIV
	opIDIV
	opCDQ
	opCMOV
	opSET
	opPOPCNT
	opLZCNT
	opTZCNT
	opADDSt
	opADDISt
	opXADD
	opXCHG
	opCMPXCHG
	opMFENCE
	opPREFETCHT0
	opPREFETCHW

	opKMOVW
	opKMOVWSt
	opKMOVWFromGPR
	opKMOVWToGPR
	opKMOVBToGPR
	opKANDW
	opKANDNW
	opKORW
	opKXORW
	opKNOTW
	opKORTESTW
	opKORTESTB
	opKSHIFTRW
	opKUNPCKBW

	opVMOVUPS
	opVMOVUPD
	opVMOVUPSSt
	opVMOVUPDSt
	opVMOVNTPS
	opVMASKMOVPS
	opVMASKMOVPSSt
	opVMOVD
	opVMOVQ
	opVMOVDOut
	opVMOVQOut
	opVBROADCASTSS
	opVBROADCASTSD
	opVPBROADCASTDFromGPR
	opVPBROADCASTQFromGPR
	opVPMOVZXBD
	opVPMOVZXWD
	opVPMOVSXBD
	opVPMOVSXWD
	opVPMOVZXDQ
	opVPMOVSXDQ
	opVPMOVDB
	opVPMOVDW
	opVMOVMSKPS
	opVTESTPS
	opVINSERT128
	opVINSERT256
	opVEXTRACT128
	opVEXTRACT256
	opVUNPCKLPS
	opVUNPCKHPS
	opVSHUFPS
	opVPSHUFB
	opVPERM2F128
	opVPERMD
	opVPERMQ
	opVPERMT2D
	opVPBLENDD
	opVBLENDVPS
	opVPAND
	opVPANDN
	opVPOR
	opVPXOR
	opVPTERNLOGD
	opVPTESTMD
	opVPMULUDQ
	opVPMULDQ
	opVRSQRTPS
	opVRSQRT14PS

	// From here on, the form for 64-bit lanes follows that for 32-bit ones.
	opVBLENDMPS
	opVBLENDMPD
	opVPADDD
	opVPADDQ
	opVPSUBD
	opVPSUBQ
	opVPMULLD
	opVPMULLQ
	opVPMINSD
	opVPMINSQ
	opVPMINUD
	opVPMINUQ
	opVPMAXSD
	opVPMAXSQ
	opVPMAXUD
	opVPMAXUQ
	opVPABSD
	opVPABSQ
	opVPLZCNTD
	opVPLZCNTQ
	opVPSLLDI
	opVPSLLQI
	opVPSRLDI
	opVPSRLQI
	opVPSRADI
	opVPSRAQI
	opVPROLDI
	opVPROLQI
	opVPSLLVD
	opVPSLLVQ
	opVPSRLVD
	opVPSRLVQ
	opVPSRAVD
	opVPSRAVQ
	opVPROLVD
	opVPROLVQ
	opVPCMPEQD
	opVPCMPEQQ
	opVPCMPGTD
	opVPCMPGTQ
	opVPCMPDK
	opVPCMPQK
	opVPCMPUDK
	opVPCMPUQK
	opVCMPPS
	opVCMPPD
	opVCMPPSK
	opVCMPPDK
	opVADDPS
	opVADDPD
	opVSUBPS
	opVSUBPD
	opVMULPS
	opVMULPD
	opVDIVPS
	opVDIVPD
	opVMINPS
	opVMINPD
	opVMAXPS
	opVMAXPD
	opVSQRTPS
	opVSQRTPD
	opVROUNDPS
	opVROUNDPD
	opVPGATHERDD
	opVPGATHERDQ
	opVPGATHERQD
	opVPGATHERQQ
	opVPSCATTERDD
	opVPSCATTERDQ
	opVPSCATTERQD
	opVPSCATTERQQ

	// The form for half words follows that for bytes.
	opVPADDB
	opVPADDW
	opVPSUBB
	opVPSUBW
	opVPMINSB
	opVPMINSW
	opVPMINUB
	opVPMINUW
	opVPMAXSB
	opVPMAXSW
	opVPMAXUB
	opVPMAXUW
	opVPADDSB
	opVPADDSW
	opVPADDUSB
	opVPADDUSW
	opVPSUBSB
	opVPSUBSW
	opVPSUBUSB
	opVPSUBUSW
	opVPMULLW
	opVPMULHUW

	opVCVTDQ2PS
	opVCVTUDQ2PS
	opVCVTDQ2PD
	opVCVTUDQ2PD
	opVCVTQQ2PS
	opVCVTUQQ2PS
	opVCVTQQ2PD
	opVCVTUQQ2PD
	opVCVTTPS2DQ
	opVCVTTPS2UDQ
	opVCVTTPD2DQ
	opVCVTTPD2UDQ
	opVCVTTPS2QQ
	opVCVTTPS2UQQ
	opVCVTTPD2QQ
	opVCVTTPD2UQQ
	opVCVTPS2DQ
	opVCVTPS2PD
	opVCVTPD2PS
	opVCVTPH2PS
	opVCVTPS2PH

	// The fused multiply-adds: see fmaOp.
	opFirstFMA
	numOps = opFirstFMA + 3*4*2
)

// layout says which field of an instruction goes in which field of its encoding.
type layout struct{ reg, vvvv, rm, is4 operand }

type operand uint8

const (
	noOperand operand = iota
	dst
	src0
	src1
	src2
	memory // rm is always memory
)

// The layouts. A Tied operand is in the register of dst.
var (
	load      = layout{reg: dst, rm: src0}
	threeWay  = layout{reg: dst, vvvv: src0, rm: src1}
	extract   = layout{reg: src0, rm: dst} // or a store, with no Dst
	store     = layout{reg: src0, rm: memory}
	compare   = layout{reg: src0, rm: src1}
	inPlace   = layout{rm: dst}
	sourceIn  = layout{rm: src0}
	shiftBy   = layout{reg: dst, rm: src0, vvvv: src1}
	shiftImm  = layout{vvvv: dst, rm: src0}
	fromMem   = layout{reg: dst, rm: memory}
	onlyMem   = layout{rm: memory}
	maskedIn  = layout{reg: dst, vvvv: src0, rm: memory}
	maskedOut = layout{reg: src0, vvvv: src1, rm: memory}
	blend     = layout{reg: dst, vvvv: src0, rm: src1, is4: src2}
)

// traits are the rest of what there is to know about a row.
type traits uint32

const (
	// The prefixes with which the instruction exists.
	legacy traits = 1 << iota
	vex
	evex
	w1         // W is set
	evexW1     // W is set under EVEX only
	sizedW     // W is set for 8-byte operands
	l1         // L is set, though there are no vectors
	imm8       // an 8-bit immediate
	imm32      // a 32-bit one
	shrinks    // opcode+2 takes an 8-bit immediate instead
	withCC     // the condition in Imm is added to the opcode
	byteReg    // an operand is a byte register
	commutes   // its two inputs may be swapped
	regOnly    // rm cannot be memory
	broadcasts // EVEX can broadcast a lane from memory
	merges     // EVEX can mask the result by lane
	// The bytes of a memory operand, which scale an EVEX displacement; a whole vector by default.
	memHalf
	memQuarter
	memLane
	mem16

	// Usual sets: arithmetic on lanes of 4 or 8 bytes, with AVX2 too or only with AVX-512.
	both  = vex | evex
	lane4 = both | broadcasts | merges
	lane8 = lane4 | evexW1
	only4 = lane4 &^ vex
	only8 = lane8 &^ vex
)

// row is one form of an instruction. code has the mandatory prefix, the opcode
// map (1 for 0F, 2 for 0F38, 3 for 0F3A) and the opcode, a byte each; and on
// top, the number that stands in the reg field if no operand does.
type row struct {
	name   string // as disassemblers give it; if two, under VEX and under EVEX
	code   uint32
	layout layout
	traits traits
}

var table = func() (t [numOps]row) {
	t = [numOps]row{
		opMOV:        {"mov", 0x8b, load, legacy | sizedW},
		opMOVSt:      {"mov", 0x89, store, legacy | sizedW},
		opMOVBSt:     {"mov", 0x88, store, legacy | byteReg},
		opMOVI:       {"mov", 0xc7, inPlace, legacy | sizedW | imm32},
		opMOVZXB:     {"movzx", 0x01b6, load, legacy | byteReg},
		opMOVZXW:     {"movzx", 0x01b7, load, legacy},
		opMOVSXB:     {"movsx", 0x01be, load, legacy | sizedW | byteReg},
		opMOVSXW:     {"movsx", 0x01bf, load, legacy | sizedW},
		opMOVSXD:     {"movsxd", 0x63, load, legacy | w1},
		opLEA:        {"lea", 0x8d, fromMem, legacy | sizedW},
		opADD:        {"add", 0x03, load, legacy | sizedW | commutes},
		opSUB:        {"sub", 0x2b, load, legacy | sizedW},
		opAND:        {"and", 0x23, load, legacy | sizedW | commutes},
		opOR:         {"or", 0x0b, load, legacy | sizedW | commutes},
		opXOR:        {"xor", 0x33, load, legacy | sizedW | commutes},
		opIMUL:       {"imul", 0x01af, load, legacy | sizedW | commutes},
		opCMP:        {"cmp", 0x3b, compare, legacy | sizedW},
		opTEST:       {"test", 0x85, compare, legacy | sizedW | commutes},
		opANDI:       {"and", 4<<24 | 0x81, inPlace, legacy | sizedW | imm32 | shrinks},
		opORI:        {"or", 1<<24 | 0x81, inPlace, legacy | sizedW | imm32 | shrinks},
		opXORI:       {"xor", 6<<24 | 0x81, inPlace, legacy | sizedW | imm32 | shrinks},
		opCMPI:       {"cmp", 7<<24 | 0x81, sourceIn, legacy | sizedW | imm32 | shrinks},
		opIMULI:      {"imul", 0x69, load, legacy | sizedW | imm32 | shrinks},
		opSHLI:       {"shl", 4<<24 | 0xc1, inPlace, legacy | sizedW | imm8},
		opSHRI:       {"shr", 5<<24 | 0xc1, inPlace, legacy | sizedW | imm8},
		opSARI:       {"sar", 7<<24 | 0xc1, inPlace, legacy | sizedW | imm8},
		opROLI:       {"rol", 0<<24 | 0xc1, inPlace, legacy | sizedW | imm8},
		opSHLX:       {"shlx", 0x6602f7, shiftBy, vex | sizedW},
		opSHRX:       {"shrx", 0xf202f7, shiftBy, vex | sizedW},
		opBEXTR:      {"bextr", 0x02f7, shiftBy, vex | sizedW},
		opSARX:       {"sarx", 0xf302f7, shiftBy, vex | sizedW},
		opMUL1:       {"mul", 4<<24 | 0xf7, sourceIn, legacy | sizedW},
		opIMUL1:      {"imul", 5<<24 | 0xf7, sourceIn, legacy | sizedW},
		opDIV:        {"div", 6<<24 | 0xf7, sourceIn, legacy | sizedW},
		opIDIV:       {"idiv", 7<<24 | 0xf7, sourceIn, legacy | sizedW},
		opCDQ:        {"cdq", 0x99, layout{}, legacy | sizedW},
		opCMOV:       {"cmov", 0x0140, load, legacy | sizedW | withCC},
		opSET:        {"set", 0x0190, inPlace, legacy | withCC | byteReg},
		opPOPCNT:     {"popcnt", 0xf301b8, load, legacy | sizedW},
		opLZCNT:      {"lzcnt", 0xf301bd, load, legacy | sizedW},
		opTZCNT:      {"tzcnt", 0xf301bc, load, legacy | sizedW},
		opADDSt:      {"add", 0x01, store, legacy | sizedW},
		opADDISt:     {"add", 0<<24 | 0x81, onlyMem, legacy | sizedW | imm32 | shrinks},
		opXADD:       {"xadd", 0x01c1, fromMem, legacy | sizedW},
		opXCHG:       {"xchg", 0x87, fromMem, legacy | sizedW},
		opCMPXCHG:    {"cmpxchg", 0x01b1, store, legacy | sizedW},
		opMFENCE:     {"mfence", 6<<24 | 0x01ae, inPlace, legacy | regOnly}, // with rax for Dst
		opPREFETCHT0: {"prefetcht0", 1<<24 | 0x0118, onlyMem, legacy},
		opPREFETCHW:  {"prefetchw", 1<<24 | 0x010d, onlyMem, legacy},

		opKMOVW:        {"kmovw", 0x0190, load, vex},
		opKMOVWSt:      {"kmovw", 0x0191, store, vex},
		opKMOVWFromGPR: {"kmovw", 0x0192, load, vex | regOnly},
		opKMOVWToGPR:   {"kmovw", 0x0193, load, vex | regOnly},
		opKMOVBToGPR:   {"kmovb", 0x660193, load, vex | regOnly},
		opKANDW:        {"kandw", 0x0141, threeWay, vex | l1 | regOnly},
		opKANDNW:       {"kandnw", 0x0142, threeWay, vex | l1 | regOnly},
		opKORW:         {"korw", 0x0145, threeWay, vex | l1 | regOnly},
		opKXORW:        {"kxorw", 0x0147, threeWay, vex | l1 | regOnly},
		opKNOTW:        {"knotw", 0x0144, load, vex | regOnly},
		opKORTESTW:     {"kortestw", 0x0198, compare, vex | regOnly},
		opKORTESTB:     {"kortestb", 0x660198, compare, vex | regOnly},
		opKSHIFTRW:     {"kshiftrw", 0x660330, load, vex | w1 | imm8 | regOnly},
		opKUNPCKBW:     {"kunpckbw", 0x66014b, threeWay, vex | l1 | regOnly},

		opVMOVUPS:             {"vmovups", 0x0110, load, both | merges},
		opVMOVUPD:             {"vmovupd", 0x660110, load, both | merges | evexW1},
		opVMOVUPSSt:           {"vmovups", 0x0111, store, both | merges},
		opVMOVUPDSt:           {"vmovupd", 0x660111, store, both | merges | evexW1},
		opVMOVNTPS:            {"vmovntps", 0x012b, store, both},
		opVMASKMOVPS:          {"vmaskmovps", 0x66022c, maskedIn, vex},
		opVMASKMOVPSSt:        {"vmaskmovps", 0x66022e, maskedOut, vex},
		opVMOVD:               {"vmovd", 0x66016e, load, both | memLane},
		opVMOVQ:               {"vmovq", 0x66016e, load, both | w1 | memLane},
		opVMOVDOut:            {"vmovd", 0x66017e, extract, both | memLane},
		opVMOVQOut:            {"vmovq", 0x66017e, extract, both | w1 | memLane},
		opVBROADCASTSS:        {"vbroadcastss", 0x660218, load, both | memLane},
		opVBROADCASTSD:        {"vbroadcastsd", 0x660219, load, both | evexW1 | memLane},
		opVPBROADCASTDFromGPR: {"vpbroadcastd", 0x66027c, load, evex | regOnly},
		opVPBROADCASTQFromGPR: {"vpbroadcastq", 0x66027c, load, evex | w1 | regOnly},
		opVPMOVZXBD:           {"vpmovzxbd", 0x660231, load, both | merges | memQuarter},
		opVPMOVZXWD:           {"vpmovzxwd", 0x660233, load, both | merges | memHalf},
		opVPMOVSXBD:           {"vpmovsxbd", 0x660221, load, both | merges | memQuarter},
		opVPMOVSXWD:           {"vpmovsxwd", 0x660223, load, both | merges | memHalf},
		opVPMOVZXDQ:           {"vpmovzxdq", 0x660235, load, both | memHalf},
		opVPMOVSXDQ:           {"vpmovsxdq", 0x660225, load, both | memHalf},
		opVPMOVDB:             {"vpmovdb", 0xf30231, extract, evex | merges | memQuarter},
		opVPMOVDW:             {"vpmovdw", 0xf30233, extract, evex | merges | memHalf},
		opVMOVMSKPS:           {"vmovmskps", 0x0150, load, vex | regOnly},
		opVTESTPS:             {"vtestps", 0x66020e, compare, vex},
		opVINSERT128:          {"vinsertf128 vinsertf32x4", 0x660318, threeWay, both | imm8 | mem16},
		opVINSERT256:          {"vinsertf64x4", 0x66031a, threeWay, evex | w1 | imm8 | memHalf},
		opVEXTRACT128:         {"vextractf128 vextractf32x4", 0x660319, extract, both | imm8 | mem16},
		opVEXTRACT256:         {"vextractf64x4", 0x66031b, extract, evex | w1 | imm8 | memHalf},
		opVUNPCKLPS:           {"vunpcklps", 0x0114, threeWay, both},
		opVUNPCKHPS:           {"vunpckhps", 0x0115, threeWay, both},
		opVSHUFPS:             {"vshufps", 0x01c6, threeWay, both | imm8},
		opVPSHUFB:             {"vpshufb", 0x660200, threeWay, both},
		opVPERM2F128:          {"vperm2f128", 0x660306, threeWay, vex | imm8},
		opVPERMD:              {"vpermd", 0x660236, threeWay, both},
		opVPERMQ:              {"vpermq", 0x660300, load, vex | w1 | imm8},
		opVPERMT2D:            {"vpermt2d", 0x66027e, threeWay, evex},
		opVPBLENDD:            {"vpblendd", 0x660302, threeWay, vex | imm8},
		opVBLENDVPS:           {"vblendvps", 0x66034a, blend, vex},
		opVPAND:               {"vpand vpandd", 0x6601db, threeWay, lane4 | commutes},
		opVPANDN:              {"vpandn vpandnd", 0x6601df, threeWay, lane4},
		opVPOR:                {"vpor vpord", 0x6601eb, threeWay, lane4 | commutes},
		opVPXOR:               {"vpxor vpxord", 0x6601ef, threeWay, lane4 | commutes},
		opVPTERNLOGD:          {"vpternlogd", 0x660325, threeWay, only4 | imm8},
		opVPTESTMD:            {"vptestmd", 0x660227, threeWay, only4 | commutes},
		opVPMULUDQ:            {"vpmuludq", 0x6601f4, threeWay, lane8 | commutes},
		opVPMULDQ:             {"vpmuldq", 0x660228, threeWay, lane8 | commutes},
		opVRSQRTPS:            {"vrsqrtps", 0x0152, load, vex},
		opVRSQRT14PS:          {"vrsqrt14ps", 0x66024e, load, only4},

		opVBLENDMPS: {"vblendmps", 0x660265, threeWay, only4},
		opVBLENDMPD: {"vblendmpd", 0x660265, threeWay, only8},
		opVPADDD:    {"vpaddd", 0x6601fe, threeWay, lane4 | commutes},
		opVPADDQ:    {"vpaddq", 0x6601d4, threeWay, lane8 | commutes},
		opVPSUBD:    {"vpsubd", 0x6601fa, threeWay, lane4},
		opVPSUBQ:    {"vpsubq", 0x6601fb, threeWay, lane8},
		opVPMULLD:   {"vpmulld", 0x660240, threeWay, lane4 | commutes},
		opVPMULLQ:   {"vpmullq", 0x660240, threeWay, only8 | commutes},
		opVPMINSD:   {"vpminsd", 0x660239, threeWay, lane4 | commutes},
		opVPMINSQ:   {"vpminsq", 0x660239, threeWay, only8 | commutes},
		opVPMINUD:   {"vpminud", 0x66023b, threeWay, lane4 | commutes},
		opVPMINUQ:   {"vpminuq", 0x66023b, threeWay, only8 | commutes},
		opVPMAXSD:   {"vpmaxsd", 0x66023d, threeWay, lane4 | commutes},
		opVPMAXSQ:   {"vpmaxsq", 0x66023d, threeWay, only8 | commutes},
		opVPMAXUD:   {"vpmaxud", 0x66023f, threeWay, lane4 | commutes},
		opVPMAXUQ:   {"vpmaxuq", 0x66023f, threeWay, only8 | commutes},
		opVPABSD:    {"vpabsd", 0x66021e, load, lane4},
		opVPABSQ:    {"vpabsq", 0x66021f, load, only8},
		opVPLZCNTD:  {"vplzcntd", 0x660244, load, only4},
		opVPLZCNTQ:  {"vplzcntq", 0x660244, load, only8},
		opVPSLLDI:   {"vpslld", 6<<24 | 0x660172, shiftImm, both | merges | imm8 | regOnly},
		opVPSLLQI:   {"vpsllq", 6<<24 | 0x660173, shiftImm, both | merges | evexW1 | imm8 | regOnly},
		opVPSRLDI:   {"vpsrld", 2<<24 | 0x660172, shiftImm, both | merges | imm8 | regOnly},
		opVPSRLQI:   {"vpsrlq", 2<<24 | 0x660173, shiftImm, both | merges | evexW1 | imm8 | regOnly},
		opVPSRADI:   {"vpsrad", 4<<24 | 0x660172, shiftImm, both | merges | imm8 | regOnly},
		opVPSRAQI:   {"vpsraq", 4<<24 | 0x660172, shiftImm, only8 | imm8},
		opVPROLDI:   {"vprold", 1<<24 | 0x660172, shiftImm, only4 | imm8},
		opVPROLQI:   {"vprolq", 1<<24 | 0x660172, shiftImm, only8 | imm8},
		opVPSLLVD:   {"vpsllvd", 0x660247, threeWay, lane4},
		opVPSLLVQ:   {"vpsllvq", 0x660247, threeWay, lane8 | w1},
		opVPSRLVD:   {"vpsrlvd", 0x660245, threeWay, lane4},
		opVPSRLVQ:   {"vpsrlvq", 0x660245, threeWay, lane8 | w1},
		opVPSRAVD:   {"vpsravd", 0x660246, threeWay, lane4},
		opVPSRAVQ:   {"vpsravq", 0x660246, threeWay, only8},
		opVPROLVD:   {"vprolvd", 0x660215, threeWay, only4},
		opVPROLVQ:   {"vprolvq", 0x660215, threeWay, only8},
		opVPCMPEQD:  {"vpcmpeqd", 0x660176, threeWay, vex | commutes},
		opVPCMPEQQ:  {"vpcmpeqq", 0x660229, threeWay, vex | commutes},
		opVPCMPGTD:  {"vpcmpgtd", 0x660166, threeWay, vex},
		opVPCMPGTQ:  {"vpcmpgtq", 0x660237, threeWay, vex},
		opVPCMPDK:   {"vpcmpd", 0x66031f, threeWay, only4 | imm8},
		opVPCMPQK:   {"vpcmpq", 0x66031f, threeWay, only8 | imm8},
		opVPCMPUDK:  {"vpcmpud", 0x66031e, threeWay, only4 | imm8},
		opVPCMPUQK:  {"vpcmpuq", 0x66031e, threeWay, only8 | imm8},
		opVCMPPS:    {"vcmpps", 0x01c2, threeWay, vex | imm8},
		opVCMPPD:    {"vcmppd", 0x6601c2, threeWay, vex | imm8},
		opVCMPPSK:   {"vcmpps", 0x01c2, threeWay, only4 | imm8},
		opVCMPPDK:   {"vcmppd", 0x6601c2, threeWay, only8 | imm8},
		opVADDPS:    {"vaddps", 0x0158, threeWay, lane4 | commutes},
		opVADDPD:    {"vaddpd", 0x660158, threeWay, lane8 | commutes},
		opVSUBPS:    {"vsubps", 0x015c, threeWay, lane4},
		opVSUBPD:    {"vsubpd", 0x66015c, threeWay, lane8},
		opVMULPS:    {"vmulps", 0x0159, threeWay, lane4 | commutes},
		opVMULPD:    {"vmulpd", 0x660159, threeWay, lane8 | commutes},
		opVDIVPS:    {"vdivps", 0x015e, threeWay, lane4},
		opVDIVPD:    {"vdivpd", 0x66015e, threeWay, lane8},
		opVMINPS:    {"vminps", 0x015d, threeWay, lane4},
		opVMINPD:    {"vminpd", 0x66015d, threeWay, lane8},
		opVMAXPS:    {"vmaxps", 0x015f, threeWay, lane4},
		opVMAXPD:    {"vmaxpd", 0x66015f, threeWay, lane8},
		opVSQRTPS:   {"vsqrtps", 0x0151, load, lane4},
		opVSQRTPD:   {"vsqrtpd", 0x660151, load, lane8},
		opVROUNDPS:  {"vroundps vrndscaleps", 0x660308, load, lane4 | imm8},
		opVROUNDPD:  {"vroundpd vrndscalepd", 0x660309, load, lane8 | imm8},

		// Under VEX a gather's mask is Src[0], and under EVEX it is Mask.
		opVPGATHERDD:  {"vpgatherdd", 0x660290, maskedIn, both | memLane},
		opVPGATHERDQ:  {"vpgatherdq", 0x660290, maskedIn, both | w1 | memLane},
		opVPGATHERQD:  {"vpgatherqd", 0x660291, maskedIn, both | memLane},
		opVPGATHERQQ:  {"vpgatherqq", 0x660291, maskedIn, both | w1 | memLane},
		opVPSCATTERDD: {"vpscatterdd", 0x6602a0, store, evex | memLane},
		opVPSCATTERDQ: {"vpscatterdq", 0x6602a0, store, evex | w1 | memLane},
		opVPSCATTERQD: {"vpscatterqd", 0x6602a1, store, evex | memLane},
		opVPSCATTERQQ: {"vpscatterqq", 0x6602a1, store, evex | w1 | memLane},

		opVPADDB:   {"vpaddb", 0x6601fc, threeWay, both | commutes},
		opVPADDW:   {"vpaddw", 0x6601fd, threeWay, both | commutes},
		opVPSUBB:   {"vpsubb", 0x6601f8, threeWay, both},
		opVPSUBW:   {"vpsubw", 0x6601f9, threeWay, both},
		opVPMINSB:  {"vpminsb", 0x660238, threeWay, both | commutes},
		opVPMINSW:  {"vpminsw", 0x6601ea, threeWay, both | commutes},
		opVPMINUB:  {"vpminub", 0x6601da, threeWay, both | commutes},
		opVPMINUW:  {"vpminuw", 0x66023a, threeWay, both | commutes},
		opVPMAXSB:  {"vpmaxsb", 0x66023c, threeWay, both | commutes},
		opVPMAXSW:  {"vpmaxsw", 0x6601ee, threeWay, both | commutes},
		opVPMAXUB:  {"vpmaxub", 0x6601de, threeWay, both | commutes},
		opVPMAXUW:  {"vpmaxuw", 0x66023e, threeWay, both | commutes},
		opVPADDSB:  {"vpaddsb", 0x6601ec, threeWay, both | commutes},
		opVPADDSW:  {"vpaddsw", 0x6601ed, threeWay, both | commutes},
		opVPADDUSB: {"vpaddusb", 0x6601dc, threeWay, both | commutes},
		opVPADDUSW: {"vpaddusw", 0x6601dd, threeWay, both | commutes},
		opVPSUBSB:  {"vpsubsb", 0x6601e8, threeWay, both},
		opVPSUBSW:  {"vpsubsw", 0x6601e9, threeWay, both},
		opVPSUBUSB: {"vpsubusb", 0x6601d8, threeWay, both},
		opVPSUBUSW: {"vpsubusw", 0x6601d9, threeWay, both},
		opVPMULLW:  {"vpmullw", 0x6601d5, threeWay, both | commutes},
		opVPMULHUW: {"vpmulhuw", 0x6601e4, threeWay, both | commutes},

		opVCVTDQ2PS:   {"vcvtdq2ps", 0x015b, load, both},
		opVCVTUDQ2PS:  {"vcvtudq2ps", 0xf2017a, load, evex},
		opVCVTDQ2PD:   {"vcvtdq2pd", 0xf301e6, load, both | memHalf},
		opVCVTUDQ2PD:  {"vcvtudq2pd", 0xf3017a, load, evex | memHalf},
		opVCVTQQ2PS:   {"vcvtqq2ps", 0x015b, load, evex | w1},
		opVCVTUQQ2PS:  {"vcvtuqq2ps", 0xf2017a, load, evex | w1},
		opVCVTQQ2PD:   {"vcvtqq2pd", 0xf301e6, load, evex | w1},
		opVCVTUQQ2PD:  {"vcvtuqq2pd", 0xf3017a, load, evex | w1},
		opVCVTTPS2DQ:  {"vcvttps2dq", 0xf3015b, load, both},
		opVCVTTPS2UDQ: {"vcvttps2udq", 0x0178, load, evex},
		opVCVTTPD2DQ:  {"vcvttpd2dq", 0x6601e6, load, both | evexW1},
		opVCVTTPD2UDQ: {"vcvttpd2udq", 0x0178, load, evex | w1},
		opVCVTTPS2QQ:  {"vcvttps2qq", 0x66017a, load, evex | memHalf},
		opVCVTTPS2UQQ: {"vcvttps2uqq", 0x660178, load, evex | memHalf},
		opVCVTTPD2QQ:  {"vcvttpd2qq", 0x66017a, load, evex | w1},
		opVCVTTPD2UQQ: {"vcvttpd2uqq", 0x660178, load, evex | w1},
		opVCVTPS2DQ:   {"vcvtps2dq", 0x66015b, load, both},
		opVCVTPS2PD:   {"vcvtps2pd", 0x015a, load, both | memHalf},
		opVCVTPD2PS:   {"vcvtpd2ps", 0x66015a, load, both | evexW1},
		opVCVTPH2PS:   {"vcvtph2ps", 0x660213, load, both | memHalf},
		opVCVTPS2PH:   {"vcvtps2ph", 0x66031d, extract, both | imm8 | memHalf},
	}
	for op := opFirstFMA; op < numOps; op++ {
		order, signs, wide := fmaParts(op)
		t[op] = row{
			"vf" + [...]string{"madd", "msub", "nmadd", "nmsub"}[signs] + [...]string{"132", "213", "231"}[order] + [...]string{"ps", "pd"}[wide],
			0x660298 + 0x10*uint32(order) + 2*uint32(signs), threeWay, lane4 | w1*traits(wide),
		}
	}
	return t
}()

// The orders of a fused multiply-add's operands, with T the tied one.
const (
	fma132 = iota // T*Src[1] + Src[0]
	fma213        // Src[0]*T + Src[1]
	fma231        // Src[0]*Src[1] + T
)

// The signs of a fused multiply-add.
const (
	negateAddend  = 1
	negateProduct = 2
)

func fmaOp(order, signs, wide int) machine.Op {
	return opFirstFMA + machine.Op((order*4+signs)*2+wide)
}

func fmaParts(op machine.Op) (order, signs, wide int) {
	n := int(op - opFirstFMA)
	return n / 8, n / 2 % 4, n % 2
}
