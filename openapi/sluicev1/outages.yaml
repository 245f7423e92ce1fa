paths:
  /sluice/v1/outages:
    get:
      operationId: listOutages
      tags: [nodes]
      summary: List the times when nodes were down, drained or failing
      parameters:
        - {name: since, in: query, schema: {type: integer, format: int64}}
        - {name: until, in: query, schema: {type: integer, format: int64}, description: Absent is now.}
      responses:
        '200':
          description: The outages that touch the period, of the last 100,000.
          content: {application/json: {schema: {$ref: '#/components/schemas/OutageList'}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    OutageList:
      type: object
      required: [cluster, outages]
      properties:
        cluster: {type: string}
        outages: {type: array, items: {$ref: '#/components/schemas/NodeOutage'}}
    NodeOutage:
      type: object
      required: [node, state, start_time]
      properties:
        node: {type: string}
        state: {type: string, description: 'DOWN, DRAIN or FAIL.'}
        reason: {type: string}
        user: {type: string, description: Who gave the reason.}
        start_time: {type: integer, format: int64}
        end_time: {type: integer, format: int64, description: Absent while it lasts.}
