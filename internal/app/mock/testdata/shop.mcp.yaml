server: {url: <<env.URL>>}
defaults:
  protocol: [2025-06-18, 2025-11-25, 2026-07-28]
tests:
  - name: a result fits, repeats, and has the id that was asked for
    steps:
      - tool: get_order
        arguments: {id: 4711, region: süd}
        result: {contains: {id: 4711, placed: <<any.datetime>>}}
        capture: {first: result}
      - {tool: get_order, arguments: {region: süd, id: 4711}, assert: result == first}

  - name: bad arguments are a protocol error
    protocol: 2025-06-18
    tool: get_order
    arguments: {id: 0}
    error: {code: -32602, contains: arguments.id}

  - name: bad arguments are a tool's error
    protocol: [2025-11-25, 2026-07-28]
    tool: get_order
    error: {kind: tool, contains: arguments.id}

  - name: says when no result fits
    tool: impossible
    error: {code: -32603, contains: "outputSchema of impossible: result.n"}

  - name: a list is a result too
    tool: list_ids
    assert: len(result) > 0

  - name: runs a task where there are tasks
    tool: export
    result: {equals: Mock result of export.}
    assert: (task != nil) == (protocol == "2025-11-25")

  - name: serves resources and prompts
    steps:
      - {resource: "shop://logo"}
      - {resource: "shop://orders/7", result: {equals: {mock: true}}}
      - {resource: "shop://log", error: {contains: "did you mean"}}
      - {prompt: refund, arguments: {reason: late}, result: {contains: "reason: late"}}
      - {prompt: refund, error: {code: -32602}}

  - {name: has not drifted, contract: shop.contract.json, protocol: 2026-07-28}
  - {name: passes the matrix, matrix: {allow: [get_order, export], arguments: {get_order: {id: 1, region: north}}}}
  - {name: bears load, tool: get_order, arguments: {id: 1}, load: {sessions: 4, calls: 40}}
