paths:
  /slurmdb/v0.0.39/wckey/{wckey}:
    parameters:
      - {name: wckey, in: path, required: true, schema: {type: string}}
    delete:
      operationId: slurmdb_delete_wckey
      summary: Remove a workload key
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_response_wckey_delete'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_wckey
      summary: Get a workload key
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_wckey_info'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.39/wckeys:
    get:
      operationId: slurmdb_get_wckeys
      summary: List workload keys
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_wckey_info'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurmdb_add_wckeys
      summary: Add workload keys
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/db_wckey_info'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/status'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    db_response_wckey_delete:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        deleted_wckeys: {type: array, items: {type: string}}
    db_wckey_info:
      allOf: [$ref: '#/components/schemas/status']
      type: object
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
        flags: {type: array, items: {type: string, enum: [DELETED]}}
    wckey_list: {type: array, items: {$ref: '#/components/schemas/wckey'}}
