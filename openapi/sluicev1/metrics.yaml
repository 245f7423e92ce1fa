paths:
  /metrics:
    get:
      operationId: getMetrics
      tags: [cluster]
      summary: Get every metric, for Prometheus
      responses: &exposition
        '200':
          description: The metrics.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: '#/components/responses/Problem'}
  /metrics/{group}:
    get:
      operationId: getMetricGroup
      tags: [cluster]
      summary: Get one group of metrics, for Prometheus
      parameters: [{name: group, in: path, required: true, schema: {type: string}, description: 'jobs, nodes, partitions or scheduler.'}]
      responses: *exposition
