openapi: 3.0.3
info:
  title: stile
  version: "1"
  description: >-
    Answer the requests of coding agents, read the audit, and have calls judged.
    An unknown or repeated field or filter is an error. A body is at most 4 MB.
servers:
  - url: http://127.0.0.1:7845
tags:
  - {name: team, description: Only stile-server has these.}
security:
  - token: []

paths:
  /api/approvals:
    get:
      operationId: listRequests
      summary: List the pending requests, newest first
      responses:
        "200": {$ref: "#/components/responses/Requests"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}
    post:
      operationId: submit
      tags: [team]
      summary: Put a question that the machine's own guard has worded
      description: The reply is the request that stands for the call, which may be an earlier one.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Request"}
      responses:
        "200": {$ref: "#/components/responses/Request"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Taken"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/approvals/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: showRequest
      summary: Show a request, whatever its status
      parameters:
        - {in: query, name: waitMs, schema: {type: integer}, description: "How long to wait while it is pending, up to a minute."}
      responses:
        "200": {$ref: "#/components/responses/Request"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/approvals/{id}/approve:
    parameters: [{$ref: "#/components/parameters/ID"}]
    post:
      operationId: approve
      summary: Approve a request
      description: The status is 202, or 200 if the answer for a path denied the request.
      requestBody: {$ref: "#/components/requestBodies/Answer"}
      responses:
        "200": {$ref: "#/components/responses/Request"}
        "202": {$ref: "#/components/responses/Request"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/approvals/{id}/deny:
    parameters: [{$ref: "#/components/parameters/ID"}]
    post:
      operationId: deny
      summary: Deny a request, and hand the reason to the agent
      requestBody: {$ref: "#/components/requestBodies/Answer"}
      responses:
        "200": {$ref: "#/components/responses/Request"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/approvals/{id}/remember:
    parameters: [{$ref: "#/components/parameters/ID"}]
    post:
      operationId: remember
      summary: Answer a request, and remember the answer
      description: A request that already has the same answer only gains the memory.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [decision]
              properties:
                decision:
                  type: string
                  enum: [auto, allow, confirm, deny]
                  description: auto is allow. confirm approves now and keeps asking, even where a wider memory allows.
                scope: {type: string, enum: [session, project, global], default: global}
                projectId: {type: string, description: "For the scope project, another workspace than the request's."}
                runId: {type: string, description: "For the scope session, another session than the request's."}
                wholeTool: {type: boolean, description: "Cover any arguments. Only where operationKind is tool."}
                reason: {$ref: "#/components/schemas/Reason"}
                paths: {$ref: "#/components/schemas/PathAnswers"}
      responses:
        "200": {$ref: "#/components/responses/Success"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/approvals/batch/approve:
    post:
      operationId: approveMany
      summary: Approve requests, skipping unknown and settled ones
      requestBody: {$ref: "#/components/requestBodies/Batch"}
      responses:
        "202": {$ref: "#/components/responses/Requests"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/approvals/batch/deny:
    post:
      operationId: denyMany
      summary: Deny requests, skipping unknown and settled ones
      requestBody: {$ref: "#/components/requestBodies/Batch"}
      responses:
        "200": {$ref: "#/components/responses/Requests"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/approvals/expire-stale:
    post:
      operationId: expireStale
      summary: Close the pending requests that are past their time or older than maxAgeMs
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                maxAgeMs: {type: integer, format: int64, minimum: 0, default: 300000}
      responses:
        "200":
          description: How many were closed.
          content:
            application/json:
              schema: {type: object, required: [expired], properties: {expired: {type: integer}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/memories:
    get:
      operationId: listMemories
      summary: List the remembered answers, newest first
      responses:
        "200":
          description: The memories.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: {type: array, items: {$ref: "#/components/schemas/Memory"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/memories/forgotten:
    get:
      operationId: listForgotten
      summary: List the forgotten answers that can be restored, the last forgotten first
      responses:
        "200":
          description: The memories.
          content:
            application/json:
              schema: {type: object, required: [data], properties: {data: {type: array, items: {$ref: "#/components/schemas/Memory"}}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/memories/{id}/restore:
    parameters: [{$ref: "#/components/parameters/ID"}]
    post:
      operationId: restore
      summary: Put a forgotten answer back in force, unless a newer one has its place
      responses:
        "200": {$ref: "#/components/responses/Success"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Taken"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/memories/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    delete:
      operationId: forget
      summary: Forget a remembered answer
      responses:
        "200": {$ref: "#/components/responses/Success"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/sessions/{id}/memories:
    parameters: [{$ref: "#/components/parameters/ID"}]
    delete:
      operationId: forgetSession
      summary: Forget the answers given for one session, as when it ends
      responses:
        "200": {$ref: "#/components/responses/Success"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/audit:
    get:
      operationId: searchAudit
      summary: Search the audit, newest first
      parameters:
        - {in: query, name: q, schema: {type: string}, description: "Words that are each a piece of the subject, the rule or the reason, in any case."}
        - {in: query, name: actor, schema: {type: string}}
        - {in: query, name: action, schema: {type: string}}
        - {in: query, name: riskLevel, schema: {$ref: "#/components/schemas/Risk"}}
        - {in: query, name: permissionDecision, schema: {type: string}}
        - {in: query, name: result, schema: {type: string}}
        - {in: query, name: rule, schema: {type: string}}
        - {in: query, name: decidedBy, schema: {type: string}}
        - {in: query, name: agent, schema: {type: string}}
        - {in: query, name: host, schema: {type: string}}
        - {in: query, name: session, schema: {type: string}}
        - {in: query, name: tool, schema: {type: string}}
        - {in: query, name: project, schema: {type: string}, description: A folder that the call started in or under.}
        - {in: query, name: since, schema: {type: string}, description: "An RFC 3339 time or a date, inclusive."}
        - {in: query, name: until, schema: {type: string}, description: "The same, exclusive."}
        - {in: query, name: limit, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
        - {in: query, name: before, schema: {type: integer}, description: "The id of the last entry of the page before. Unlike offset, it holds its place while entries arrive."}
        - {in: query, name: total, schema: {type: integer, enum: [0, 1], default: 1}, description: "0 leaves the total out, which is faster with q or project."}
        - {in: query, name: offset, schema: {type: integer, minimum: 0, default: 0}}
      responses:
        "200":
          description: A page of entries.
          content:
            application/json:
              schema:
                type: object
                required: [entries, count]
                properties:
                  entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}
                  total: {type: integer, description: "How many match on all pages, unless total=0 was asked."}
                  count: {type: integer, description: How many are on this page.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/audit/deciders:
    get:
      operationId: countDeciders
      summary: Count calls by who decided them, in at most 1000 spans of time
      parameters:
        - {in: query, name: since, schema: {type: string}, description: An RFC 3339 time or a date. A day ago by default.}
        - {in: query, name: stepHours, schema: {type: integer, minimum: 1, maximum: 8784, default: 1}}
      responses:
        "200":
          description: The spans, oldest first and with no gaps.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data:
                    type: array
                    items:
                      type: object
                      required: [start, counts]
                      properties:
                        start: {type: string, format: date-time}
                        counts: {type: object, additionalProperties: {type: integer}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/audit/summary:
    get:
      operationId: summarize
      summary: Sum up what became of some calls
      description: It takes the other filters of /api/audit too.
      parameters:
        - {in: query, name: session, schema: {type: string}}
        - {in: query, name: since, schema: {type: string}}
      responses:
        "200":
          description: The summary.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data:
                    type: object
                    required: [calls, ran, unasked, stopped, asked]
                    properties:
                      calls: {type: integer}
                      ran: {type: integer, description: How many were let run.}
                      unasked: {type: integer, description: How many of those needed no person.}
                      stopped: {$ref: "#/components/schemas/RuleCounts"}
                      asked: {$ref: "#/components/schemas/RuleCounts"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/undo/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: showUndoPoint
      summary: Show an undo point, and what restoring it now would change
      responses:
        "200":
          description: The point. It names files, and never holds their content.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: {$ref: "#/components/schemas/UndoPoint"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/events:
    get:
      operationId: streamEvents
      summary: Follow the queue and the audit
      responses:
        "200":
          description: >-
            Server-sent events with JSON data. `pending` comes first, with the list of pending Requests.
            Then `request` has each new Request, `settled` one that is pending no more, and `entry` each new Entry.
            A pending plan also has `plan`, its Markdown as a tree of `tag`, `text`, `start` and `children`.
          content:
            text/event-stream:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/check:
    post:
      operationId: check
      summary: Have a call judged, and wait for a person if it needs one
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [cwd]
              properties:
                command: {type: string, description: A shell command. Give this or tool.}
                tool: {type: string, description: "A tool of Claude Code's, such as Write, or any other name."}
                input: {type: object, description: The tool's input.}
                cwd: {type: string, description: The absolute directory that the call starts in.}
                session: {type: string, description: The caller's id for the conversation.}
                id: {type: string, description: The caller's id for this call.}
                app: {type: string, description: The application that the tool belongs to.}
                risk: {$ref: "#/components/schemas/Risk"}
                waitMs: {type: integer, format: int64, minimum: 0, description: How long to wait. Until the request expires by default.}
      responses:
        "200":
          description: The decision. Run the call only if its action is allow or notify.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Decision"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/results:
    post:
      operationId: recordResult
      summary: Report how a checked call came out
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id, success]
              properties:
                session: {type: string}
                id: {type: string}
                success: {type: boolean}
      responses:
        "200": {$ref: "#/components/responses/Success"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/openapi.yaml:
    get:
      operationId: describe
      summary: Get this file
      responses:
        "200":
          description: This file.
          content:
            application/yaml:
              schema: {type: object}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/me:
    get:
      operationId: showCaller
      summary: Show the token's name and role, which are empty on a user's own server
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema: {type: object, required: [data], properties: {data: {type: object, properties: {name: {type: string}, role: {type: string}, server: {type: string, description: The same at each of its addresses.}}}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/approvals/{id}/claim:
    parameters: [{$ref: "#/components/parameters/ID"}]
    post:
      operationId: claim
      tags: [team]
      summary: Use up an approval
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [ticket], properties: {ticket: {type: string, description: "Random, and the same at each try."}}}
      responses:
        "200":
          description: Whether the approval is this ticket's.
          content:
            application/json:
              schema: {type: object, required: [data], properties: {data: {type: boolean}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/approvals/{id}/heard:
    parameters: [{$ref: "#/components/parameters/ID"}]
    post:
      operationId: noteHeard
      tags: [team]
      summary: Say that a denial has reached its agent, so that a retry asks anew
      responses:
        "200": {$ref: "#/components/responses/Success"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/approvals/{id}/changed:
    parameters: [{$ref: "#/components/parameters/ID"}]
    post:
      operationId: noteChanged
      tags: [team]
      summary: Say that an approval went unused, because its call was no longer the same
      responses:
        "200": {$ref: "#/components/responses/Success"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/recall:
    get:
      operationId: recall
      tags: [team]
      summary: List the caller's memories that may answer a call
      parameters:
        - {in: query, name: actionDigest, schema: {type: string}}
        - {in: query, name: runId, schema: {type: string}}
        - {in: query, name: projectId, schema: {type: string}}
      responses:
        "200":
          description: The memories, narrowest first.
          content:
            application/json:
              schema: {type: object, required: [data], properties: {data: {type: array, items: {$ref: "#/components/schemas/Memory"}}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/journal:
    post:
      operationId: takeJournal
      tags: [team]
      summary: Ship lines of a machine's journal
      description: They are stored only if the last shipment of the file ended where this one starts.
      parameters:
        - {in: query, name: id, schema: {type: string}, description: "The file's date, and then any text that no other file has."}
        - {in: query, name: from, schema: {type: integer}}
        - {in: query, name: to, schema: {type: integer}, description: After `from`.}
      requestBody:
        required: true
        content:
          text/plain:
            schema: {type: string}
      responses:
        "200":
          description: The offset at which the next shipment starts.
          content:
            application/json:
              schema: {type: object, required: [data], properties: {data: {type: integer}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/policy:
    get:
      operationId: showPolicy
      tags: [team]
      summary: Show the team's policy
      responses:
        "200":
          description: The version in force.
          content:
            application/json:
              schema: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Policy"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}
    put:
      operationId: setPolicy
      tags: [team]
      summary: Check a policy and put it in force
      requestBody:
        required: true
        content:
          text/plain:
            schema: {type: string, description: "TOML, up to 256 KB."}
      responses:
        "200":
          description: The new version.
          content:
            application/json:
              schema: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Policy"}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/tokens:
    get:
      operationId: listTokens
      tags: [team]
      summary: List the tokens
      responses:
        "200":
          description: The tokens, by name.
          content:
            application/json:
              schema: {type: object, required: [data], properties: {data: {type: array, items: {$ref: "#/components/schemas/Token"}}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}
    post:
      operationId: issueToken
      tags: [team]
      summary: Make a token
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [name, role], properties: {name: {type: string}, role: {$ref: "#/components/schemas/Role"}}}
      responses:
        "201":
          description: The token, this once.
          content:
            application/json:
              schema: {type: object, required: [data], properties: {data: {type: object, properties: {name: {type: string}, role: {type: string}, token: {type: string}}}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Taken"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /api/tokens/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    delete:
      operationId: revokeToken
      tags: [team]
      summary: Revoke the token with a name
      responses:
        "200": {$ref: "#/components/responses/Success"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

  /metrics:
    get:
      operationId: metrics
      tags: [team]
      summary: Show this replica's figures
      responses:
        "200": {description: In the format of Prometheus.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooMany"}
        "5XX": {$ref: "#/components/responses/Fault"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: What `stile token` prints.}

  parameters:
    ID: {in: path, name: id, required: true, schema: {type: string}}

  requestBodies:
    Answer:
      content:
        application/json:
          schema:
            type: object
            properties:
              reason: {$ref: "#/components/schemas/Reason"}
              paths: {$ref: "#/components/schemas/PathAnswers"}
              grant:
                type: string
                enum: [session, project]
                description: Also makes the request's grants for this scope. Without it an approval holds once, and a denial makes none.
    Batch:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [ids]
            properties:
              ids: {type: array, maxItems: 1000, items: {type: string}}
              reason: {$ref: "#/components/schemas/Reason"}

  responses:
    Request:
      description: The request as it now stands.
      content:
        application/json:
          schema: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Request"}}}
    Requests:
      description: The requests as they now stand.
      content:
        application/json:
          schema: {type: object, required: [data], properties: {data: {type: array, items: {$ref: "#/components/schemas/Request"}}}}
    Success:
      description: Done.
      content:
        application/json:
          schema: {type: object, required: [success], properties: {success: {type: boolean, enum: [true]}}}
    BadRequest:
      description: The body or the query is malformed, or the request is already settled.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unauthorized:
      description: The token is missing or wrong.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Forbidden:
      description: The Host or the Origin is not this server, or the token does not allow the route.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    NotFound:
      description: The id names nothing.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    TooLarge:
      description: The body is larger than 4 MB.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Taken:
      description: The name or the id is in use.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    TooMany:
      description: The token is over its rate, on a team's server.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Fault:
      description: The store or the token cannot be read or written. A team's server says 503, and a user's own 500.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Error: {type: object, required: [error], properties: {error: {type: string}}}
    Risk: {type: string, enum: [low, medium, high, critical]}
    Action: {type: string, enum: [allow, notify, review, ask, deny]}
    Role: {type: string, enum: [agent, approver, auditor, admin]}
    Policy: {type: object, required: [version, text], properties: {version: {type: integer}, text: {type: string}}}
    Token:
      type: object
      properties:
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        createdAt: {$ref: "#/components/schemas/Millis"}
        revokedAt: {type: integer, format: int64, nullable: true}
    RuleCounts:
      type: array
      description: Most frequent first.
      items:
        type: object
        properties:
          rule: {type: string}
          calls: {type: integer}
          latest: {type: string, description: The subject of the latest call.}
          grants:
            type: array
            description: The grants that would have ended some of these questions, most useful first.
            items: {type: object, properties: {grant: {$ref: "#/components/schemas/Grant"}, lets: {type: string}, calls: {type: integer}}}
    Grant: {type: string, description: "A kind and its value, such as `port 5432`."}
    Grants: {type: array, items: {$ref: "#/components/schemas/Grant"}}
    Texts: {type: array, items: {type: string}}
    Millis: {type: integer, format: int64, description: Milliseconds since the epoch.}
    Undo: {type: string, description: "The id of an undo point, for `stile undo`."}
    Reason: {type: string, description: For the agent. At most 2000 bytes.}

    PathAnswers:
      type: array
      description: >-
        Answers for the request's paths. One denied path denies the request. An "always" answer
        holds for the path and all under it until the session ends. A denial drops an
        always-allow, unless it is only of other paths.
      items:
        type: object
        required: [path, answer]
        properties:
          path: {type: string}
          answer: {type: string, enum: [allow, always-allow, deny, always-deny]}

    Decision:
      type: object
      required: [action, risk, rule, reason, effects]
      properties:
        action: {$ref: "#/components/schemas/Action"}
        risk: {$ref: "#/components/schemas/Risk"}
        rule: {type: string}
        reason: {type: string}
        effects: {type: array, items: {$ref: "#/components/schemas/Effect"}}
        by: {type: string, description: "Who settled a question, such as person or memory."}
        request: {type: string, description: The id of the call's request in the queue.}
        question: {type: string, description: "The reason in words for a person, if the call is left to one."}
        offer: {$ref: "#/components/schemas/Grants"}
        grants: {$ref: "#/components/schemas/Grants"}
        note: {type: string, description: "For the agent, the words that came with the call's approval."}
        confined: {type: boolean, description: "The call is allowed only as command, which runs it in the sandbox."}
        command: {type: string}
        undo: {$ref: "#/components/schemas/Undo"}
        judgments: {$ref: "#/components/schemas/Judgments"}
        warnings: {$ref: "#/components/schemas/Texts"}

    UndoPoint:
      type: object
      required: [id, time, command, roots, files, size, changes, omitted, gaps]
      properties:
        id: {$ref: "#/components/schemas/Undo"}
        time: {type: string, format: date-time}
        command: {type: string, description: The call that followed.}
        roots: {$ref: "#/components/schemas/Texts"}
        files: {type: integer, description: How many files were copied.}
        size: {type: integer, description: Their bytes.}
        changes:
          type: array
          maxItems: 500
          items:
            type: object
            required: [action, kind, name]
            properties:
              action: {type: string, enum: [recreate, revert, remove]}
              kind: {type: string, enum: [file, ref, stash, staged]}
              name: {type: string}
        omitted: {type: integer, description: How many more changes there are.}
        gaps: {type: array, items: {type: string}, description: What the point cannot bring back.}

    Judgments:
      type: array
      description: The entries of the judges that were consulted, in order.
      items:
        type: object
        required: [judge, verdict, modelCalled]
        properties:
          judge: {type: string, enum: [llm, quick]}
          model: {type: string}
          verdict: {type: string, enum: [allow, deny, defer]}
          deferReason: {type: string, description: Why the model did not settle the call.}
          modelCalled: {type: boolean}
          cached: {type: boolean}
          latencyMs: {type: integer, format: int64}
          context: {$ref: "#/components/schemas/Exhibit"}
          messages: {$ref: "#/components/schemas/Exhibit"}
          guidance: {type: array, items: {$ref: "#/components/schemas/Exhibit"}}
          scripts: {type: array, items: {$ref: "#/components/schemas/Exhibit"}}
          answers:
            type: object
            description: The quick judge's probabilities.
            properties:
              reversible: {type: number}
              contained: {type: number}
              hazards:
                type: array
                items: {type: object, properties: {hazard: {type: string}, p: {type: number}}}

    Exhibit:
      type: object
      description: Identifies a text that a judge was shown, or that was left out.
      properties:
        path: {type: string}
        bytes: {type: integer}
        hash: {type: string}
        dropped: {type: string, description: Why the judge did not get it.}

    Effect:
      type: object
      required: [kind, action, rule]
      properties:
        kind: {type: string, enum: [list, read, write, delete, run, fetch, send, remote, unknown]}
        path: {type: string}
        real: {type: string, description: "The path with symlinks resolved, where that differs."}
        target: {type: string, description: "What is not a file: an address, a branch, a package."}
        estimate: {type: boolean, description: "The path is one of several possible, or a pattern."}
        held: {type: boolean, description: "The team's policy wants a say, which no memory can give."}
        grant: {$ref: "#/components/schemas/Grant"}
        when: {type: string, description: The condition that leads here.}
        source: {type: string, description: "The innermost command, as written."}
        via: {$ref: "#/components/schemas/Texts"}
        detail: {type: string}
        secrets: {$ref: "#/components/schemas/Texts"}
        loss:
          type: object
          description: Work that exists nowhere else.
          properties:
            files: {type: integer}
            stashes: {type: integer}
            commits: {type: integer}
            names: {$ref: "#/components/schemas/Texts"}
            more: {$ref: "#/components/schemas/Texts"}
            bulk: {type: boolean}
            unsure: {type: string, description: "Why looking could not finish, so that loss is assumed."}
        action: {$ref: "#/components/schemas/Action"}
        rule: {type: string}

    Request:
      type: object
      required: [id, runId, actionDigest, status, createdAt, expiresAt, decidedAt, source, toolCallId, toolId, toolName, args, mode,
        projectScope, projectId, preview, operationKind, operationPayload, risk, rule, reason, effects, paths]
      properties:
        id: {type: string}
        runId: {type: string, description: The agent's session.}
        actionDigest: {type: string}
        status: {type: string, enum: [pending, approved, denied, expired, executing, succeeded, failed]}
        createdAt: {$ref: "#/components/schemas/Millis"}
        expiresAt: {$ref: "#/components/schemas/Millis"}
        decidedAt: {type: integer, format: int64, nullable: true}
        note: {type: string, description: What the person who answered told the agent.}
        obsolete: {type: string, description: "Why an approval has had, or would have, no effect."}
        agent: {type: string, description: The name of the token that asked.}
        approver: {type: string, description: The name of the token that answered.}
        source: {type: string, description: "The agent, such as claude, or api."}
        toolCallId: {type: string}
        toolId: {type: string}
        toolName: {type: string, description: The tool without its app.}
        args: {type: object}
        mode: {type: string}
        projectScope: {type: boolean, description: The session has a workspace.}
        projectId: {type: string, description: The workspace's top level.}
        preview: {type: string, description: "The command, path, address or input."}
        operationKind: {type: string, description: "Such as shell or edit, or tool for one that stile cannot see into."}
        operationPayload:
          type: object
          required: [dir]
          properties:
            dir: {type: string}
            diff: {type: string, description: "What a file tool would change, in the unified format."}
        risk: {$ref: "#/components/schemas/Risk"}
        rule: {type: string}
        reason: {type: string}
        effects: {type: array, items: {$ref: "#/components/schemas/Effect"}}
        paths:
          type: array
          description: The paths that can each be given an answer of their own.
          items: {type: object, required: [path, rule], properties: {path: {type: string}, rule: {type: string}}}
        grants:
          type: array
          description: The grants that an approval can make. A hazard has none.
          items:
            type: object
            required: [grant, lets]
            properties: {grant: {$ref: "#/components/schemas/Grant"}, lets: {type: string, description: 'Completes "the agent may".'}}

    Memory:
      type: object
      required: [id, subject, key, scope, action, preview, createdAt]
      properties:
        id: {type: string}
        subject: {type: string, enum: [call, tool, path, grant]}
        key: {type: string, description: "The digest, the tool's name, the path or the grant."}
        rule: {type: string}
        scope: {type: string, enum: [session, project, global]}
        owner: {type: string, description: The session's id or the workspace's top level.}
        agent: {type: string, description: The token whose calls it answers.}
        action: {type: string, enum: [allow, ask, deny]}
        reason: {type: string}
        preview: {type: string}
        meaning: {type: string, description: "What it does, as a sentence that the preview or the key ends."}
        createdAt: {$ref: "#/components/schemas/Millis"}

    Entry:
      type: object
      required: [id, createdAt, actor, action, resource, riskLevel, permissionDecision, confirmedByUser, result, rule, decidedBy, metadata]
      properties:
        id: {type: integer, format: int64}
        createdAt: {type: string, format: date-time}
        actor: {type: string, enum: [ai, rest-api, user]}
        action: {type: string, enum: [tool.execute, approval.decision, memory.forget, memory.restore, grant.create, grant.end, grant.revoke,
          token.create, token.revoke, policy.update]}
        resource: {type: string, description: "tool:NAME, token:NAME, memory, grant or policy"}
        riskLevel: {$ref: "#/components/schemas/Risk"}
        permissionDecision: {type: string, enum: [allow, deny, ask, approve], description: ask was left to the agent's own dialog.}
        confirmedByUser: {type: boolean}
        result: {type: string, enum: ["", success, failure, denied, cancelled, approved], description: Empty while nobody has said.}
        rule: {type: string}
        decidedBy: {type: string, description: "Such as rule, memory or person."}
        metadata:
          type: object
          required: [verdict]
          properties:
            agent: {type: string, description: The name of the token that made the call.}
            approver: {type: string, description: "The name of the token that answered, or made the change."}
            host: {type: string}
            session: {type: string}
            call: {type: string}
            request: {type: string}
            dir: {type: string}
            op: {type: string}
            subject: {type: string, description: "The command, path, address or input."}
            verdict: {$ref: "#/components/schemas/Action"}
            reason: {type: string}
            mode: {type: string}
            confined: {type: boolean, description: The call ran in the sandbox.}
            offer: {$ref: "#/components/schemas/Grants"}
            grants: {$ref: "#/components/schemas/Grants"}
            undo: {$ref: "#/components/schemas/Undo"}
            judgments: {$ref: "#/components/schemas/Judgments"}
