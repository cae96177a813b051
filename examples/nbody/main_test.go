package main

// By Kepler's third law the angles are π, π/8 and π/27.
func Example() {
	main()
	// Output:
	// after half a year, planet 1 is at distance 1.0 and cosine -1.00
	// after half a year, planet 4 is at distance 4.0 and cosine 0.92
	// after half a year, planet 9 is at distance 9.0 and cosine 0.99
}
