# Independent first-come-first-served nodes under Poisson arrivals, as in a queueing textbook.
# Every other setting keeps its declared default.
vms: {initial: 4, min: 1, max: 100}
service: {distribution: exponential, mean: 1ms}
