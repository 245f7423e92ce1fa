paths:
  /slurmdb/v0.0.39/account/{account_name}:
    parameters:
      - {name: account_name, in: path, required: true, schema: {type: string}}
    delete:
      operationId: slurmdb_delete_account
      summary: Remove an account
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_response_account_delete'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_account
      summary: Get an account
      parameters: &query
        - {name: with_deleted, in: query, schema: {type: string, enum: ['true', 'false']}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_account_info'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.39/accounts:
    get:
      operationId: slurmdb_get_accounts
      summary: List accounts
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_account_info'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurmdb_update_accounts
      summary: Add or change accounts
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/db_account_info'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/status'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    account:
      description: 'An account, to which jobs are charged.'
      type: object
      required: [description, name, organization]
      properties:
        associations: {$ref: '#/components/schemas/assoc_short_list'}
        coordinators: {allOf: [$ref: '#/components/schemas/coord_list'], description: Who may manage the account and its jobs.}
        description: {type: string}
        name: {type: string}
        organization: {type: string}
        flags: {type: array, items: {type: string, enum: [DELETED]}}
    account_list: {type: array, items: {$ref: '#/components/schemas/account'}}
    accounting:
      description: The use of one resource in one period.
      type: object
      properties:
        allocated:
          type: object
          properties:
            seconds: {type: integer, format: int64}
        id: {type: integer, format: int32}
        start: {type: integer, format: int64}
        TRES: {$ref: '#/components/schemas/tres'}
    accounting_list: {type: array, items: {$ref: '#/components/schemas/accounting'}}
    coord:
      description: 'A coordinator, or an account that one manages.'
      type: object
      required: [name]
      properties:
        name: {type: string}
        direct: {type: boolean, description: 'Given for this account, and not inherited from one above.'}
    coord_list: {type: array, items: {$ref: '#/components/schemas/coord'}}
    db_account_info:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        accounts: {$ref: '#/components/schemas/account_list'}
    db_response_account_delete:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        removed_accounts: {type: array, items: {type: string}}
