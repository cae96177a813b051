package main

func Example() {
	main()
	// Output: [10.5 21 31.5 42]
}
