paths:
  /slurmdb/v0.0.{version}/account/{account_name}:
    parameters:
      - $ref: '#/components/parameters/version'
      - {name: account_name, in: path, required: true, schema: {type: string}}
    delete:
      operationId: slurmdb_delete_account
      summary: Remove an account
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_accounts_removed_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_account
      summary: Get an account
      parameters:
        - {name: with_assocs, in: query, schema: {type: string}, description: Include the associations.}
        - {name: with_coords, in: query, schema: {type: string}, description: Include the coordinators.}
        - {name: with_deleted, in: query, schema: {type: string}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_accounts_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/accounts:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurmdb_get_accounts
      summary: List accounts
      parameters:
        - {name: description, in: query, schema: {type: string}}
        - {name: DELETED, in: query, schema: {type: string}}
        - {name: WithAssociations, in: query, schema: {type: string}, description: Include the associations.}
        - {name: WithCoordinators, in: query, schema: {type: string}, description: Include the coordinators.}
        - {name: NoUsersAreCoords, in: query, schema: {type: string}}
        - {name: UsersAreCoords, in: query, schema: {type: string}}
        - {name: with_deleted, in: query, schema: {type: string}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_accounts_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurmdb_post_accounts
      summary: Add or change accounts
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_accounts_resp'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/accounts_association:
    parameters: [$ref: '#/components/parameters/version']
    post:
      operationId: slurmdb_post_accounts_association
      summary: Add accounts with their associations
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_accounts_add_cond_resp'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_accounts_add_cond_resp_str'}}}}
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
        flags: {$ref: '#/components/schemas/account_flags'}
    account_flags: {type: array, items: {type: string, enum: [DELETED, WithAssociations, WithCoordinators, NoUsersAreCoords, UsersAreCoords]}}
    account_list: {type: array, items: {$ref: '#/components/schemas/account'}}
    account_short:
      description: What new accounts are to have.
      type: object
      properties:
        description: {type: string}
        organization: {type: string}
    accounting:
      description: The use of one resource in one period.
      type: object
      properties:
        allocated:
          type: object
          properties:
            seconds: {type: integer, format: int64}
        id: {type: integer, format: int32}
        id_alt: {type: integer, format: int32}
        start: {type: integer, format: int64}
        TRES: {$ref: '#/components/schemas/tres'}
    accounting_list: {type: array, items: {$ref: '#/components/schemas/accounting'}}
    accounts_add_cond:
      description: 'The accounts to add, and their association.'
      type: object
      required: [accounts]
      properties:
        accounts: {$ref: '#/components/schemas/string_list'}
        association: {$ref: '#/components/schemas/assoc_rec_set'}
        clusters: {$ref: '#/components/schemas/string_list'}
    coord:
      description: 'A coordinator, or an account that one manages.'
      type: object
      required: [name]
      properties:
        name: {type: string}
        direct: {type: boolean, description: 'Given for this account, and not inherited from one above.'}
    coord_list: {type: array, items: {$ref: '#/components/schemas/coord'}}
    openapi_accounts_add_cond_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      properties:
        association_condition: {$ref: '#/components/schemas/accounts_add_cond'}
        account: {$ref: '#/components/schemas/account_short'}
    openapi_accounts_add_cond_resp_str:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [added_accounts]
      properties:
        added_accounts: {type: string}
    openapi_accounts_removed_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [removed_accounts]
      properties:
        removed_accounts: {$ref: '#/components/schemas/string_list'}
    openapi_accounts_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [accounts]
      properties:
        accounts: {$ref: '#/components/schemas/account_list'}
