paths:
  /slurmdb/v0.0.{version}/instance:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurmdb_get_instance
      summary: Get a cloud instance. There are none
      parameters: &query
        - {name: cluster, in: query, schema: {type: string}}
        - {name: extra, in: query, schema: {type: string}}
        - {name: format, in: query, schema: {type: string}, x-until: 44}
        - {name: instance_id, in: query, schema: {type: string}}
        - {name: instance_type, in: query, schema: {type: string}}
        - {name: node_list, in: query, schema: {type: string}}
        - {name: time_end, in: query, schema: {type: string}}
        - {name: time_start, in: query, schema: {type: string}}
      responses: &list
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_instances_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/instances:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurmdb_get_instances
      summary: List cloud instances. There are none
      parameters: *query
      responses: *list
components:
  schemas:
    openapi_instances_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [instances]
      properties:
        instances: {$ref: '#/components/schemas/instance_list'}
