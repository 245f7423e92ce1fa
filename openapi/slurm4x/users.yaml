paths:
  /slurmdb/v0.0.{version}/user/{name}:
    parameters:
      - $ref: '#/components/parameters/version'
      - {name: name, in: path, required: true, schema: {type: string}}
    delete:
      operationId: slurmdb_delete_user
      summary: Remove a user
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_users_removed_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_user
      summary: Get a user
      parameters:
        - {name: with_deleted, in: query, schema: {type: string}}
        - {name: with_assocs, in: query, schema: {type: string}, description: Include the associations.}
        - {name: with_coords, in: query, schema: {type: string}, description: Include the coordinators.}
        - {name: with_wckeys, in: query, schema: {type: string}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_users_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/users:
    parameters: [$ref: '#/components/parameters/version']
    post:
      operationId: slurmdb_post_users
      summary: Add or change users
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_users_resp'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_users
      summary: List users
      parameters:
        - {name: admin_level, in: query, schema: {type: string, enum: [Not Set, None, Operator, Administrator]}}
        - {name: default_account, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: default_wckey, in: query, schema: {type: string}}
        - {name: with_assocs, in: query, schema: {type: string}, description: Include the associations.}
        - {name: with_coords, in: query, schema: {type: string}, description: Include the coordinators.}
        - {name: with_deleted, in: query, schema: {type: string}}
        - {name: with_wckeys, in: query, schema: {type: string}}
        - {name: without_defaults, in: query, schema: {type: string}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_users_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/users_association:
    parameters: [$ref: '#/components/parameters/version']
    post:
      operationId: slurmdb_post_users_association
      summary: Add users with their associations
      parameters:
        - {name: update_time, in: query, schema: {type: string}, description: 'Not acted on. The whole list is sent, whenever it last changed.'}
        - {name: flags, in: query, schema: {type: string, enum: [ALL, DETAIL, MIXED, LOCAL, SIBLING, FEDERATION, FUTURE]}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_users_add_cond_resp'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_users_add_cond_resp_str'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    admin_lvl: {type: array, items: {type: string, enum: [Not Set, None, Operator, Administrator]}}
    openapi_users_add_cond_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [association_condition, user]
      properties:
        association_condition: {$ref: '#/components/schemas/users_add_cond'}
        user: {$ref: '#/components/schemas/user_short'}
    openapi_users_add_cond_resp_str:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [added_users]
      properties:
        added_users: {type: string}
    openapi_users_removed_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      properties:
        removed_users: {$ref: '#/components/schemas/string_list'}
    openapi_users_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [users]
      properties:
        users: {$ref: '#/components/schemas/user_list'}
    user:
      description: 'A user, as accounting knows them.'
      type: object
      required: [name]
      properties:
        administrator_level: {$ref: '#/components/schemas/admin_lvl'}
        associations: {$ref: '#/components/schemas/assoc_short_list'}
        coordinators: {allOf: [$ref: '#/components/schemas/coord_list'], description: The accounts that the user manages.}
        default:
          type: object
          properties:
            qos: {type: integer, format: int32, x-since: 44}
            account: {type: string}
            wckey: {type: string}
        flags: {$ref: '#/components/schemas/user_flags'}
        name: {type: string}
        old_name: {type: string, description: 'In a request, the user to rename.'}
        wckeys: {$ref: '#/components/schemas/wckey_list'}
    user_flags: {type: array, items: {type: string, enum: [NONE, DELETED]}}
    user_list: {type: array, items: {$ref: '#/components/schemas/user'}}
    user_short:
      description: What new users are to have.
      type: object
      properties:
        adminlevel: {$ref: '#/components/schemas/admin_lvl'}
        defaultqos: {type: integer, format: int32, x-since: 44}
        defaultaccount: {type: string}
        defaultwckey: {type: string}
    users_add_cond:
      description: 'The users to add, their accounts and their association.'
      type: object
      required: [users]
      properties:
        accounts: {$ref: '#/components/schemas/string_list'}
        association: {$ref: '#/components/schemas/assoc_rec_set'}
        clusters: {$ref: '#/components/schemas/string_list'}
        partitions: {$ref: '#/components/schemas/string_list'}
        users: {$ref: '#/components/schemas/string_list'}
        wckeys: {$ref: '#/components/schemas/string_list'}
