//go:build tools

package vulkan

import "github.com/trefoil/trefoil/internal/core"

// SetLost stands in for a driver's report of a lost device, which lavapipe never makes.
func SetLost(b core.Backend, lost bool) { b.(*device).queue.lost.Store(lost) }
