yarn: {job_trace: jobs, node_file: nodes}
==> jobs <==
{"num.nodes": 2, "num.racks": 1}
// a comment
{"job.start.ms": "10", "job.end.ms": 9000, "job.queue.name": "default", "job.count": 2, "am.type": "dag", "job.tasks": [
  {"count": 2, "container.start.ms": 5, "container.end.ms": 900, "container.type": "reduce", "container.host": "/r/n", "container.request.delay": 4},
  {"container.duration.ms": 70, "container.memory-mb": 2048}]}
==> nodes <==
{"rack": "r", "nodes": [{"node": "n", "memory-mb": 4096, "vcores": 6}, {"node": "m"}]}
