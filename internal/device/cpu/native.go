package cpu

type nativeTask struct{}
type variantKey struct{}
type variant struct{}

func (l *launch) runNative(t *thread) error { return l.interpret(t) }

// BestInstructionSet returns the best that this machine can run.
func BestInstructionSet() InstructionSet { return Interpreter }
