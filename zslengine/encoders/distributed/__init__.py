"""Share one workload among several processes."""
