paths:
  /slurmdb/v0.0.{version}/wckey/{id}:
    parameters:
      - $ref: '#/components/parameters/version'
      - {name: id, in: path, required: true, schema: {type: string}}
    delete:
      operationId: slurmdb_delete_wckey
      summary: Remove a workload key
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_wckey_removed_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_wckey
      summary: Get a workload key
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_wckey_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/wckeys:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurmdb_get_wckeys
      summary: List workload keys
      parameters: &query
        - {name: cluster, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: format, in: query, schema: {type: string}, x-until: 44}
        - {name: id, in: query, schema: {type: string}}
        - {name: name, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: only_defaults, in: query, schema: {type: string}}
        - {name: usage_end, in: query, schema: {type: string}}
        - {name: usage_start, in: query, schema: {type: string}}
        - {name: user, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: with_usage, in: query, schema: {type: string}}
        - {name: with_deleted, in: query, schema: {type: string}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_wckey_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurmdb_post_wckeys
      summary: Add workload keys
      parameters: *query
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_wckey_resp'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    openapi_wckey_removed_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [deleted_wckeys]
      properties:
        deleted_wckeys: {$ref: '#/components/schemas/string_list'}
    openapi_wckey_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [wckeys]
      properties:
        wckeys: {$ref: '#/components/schemas/wckey_list'}
    wckey:
      description: A workload key of one user.
      type: object
      required: [cluster, name, user]
      properties:
        accounting: {$ref: '#/components/schemas/accounting_list'}
        cluster: {type: string}
        id: {type: integer, format: int32}
        name: {type: string}
        user: {type: string}
        flags: {$ref: '#/components/schemas/wckey_flags'}
    wckey_flags: {type: array, items: {type: string, enum: [DELETED]}}
    wckey_list: {type: array, items: {$ref: '#/components/schemas/wckey'}}
