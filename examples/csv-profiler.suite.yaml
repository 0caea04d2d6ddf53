# Run it with: inline-tool suite examples/csv-profiler.suite.yaml
skill: ./csv-profiler
cases:
  - id: finds-the-flaws
    tool: profile
    args: [orders.csv]
    fixture: ./csv-profiler.fixtures/orders
    expect:
      - { type: exit_code, equals: 0 }
      - { type: stdout, pattern: '8 rows, 3 columns' }
      - { type: file_content_matches, path: orders.profile.md, pattern: '"boxes" .* "six"' }
      - { type: file_content_matches, path: orders.profile.md, pattern: '"city" is missing in 1 ' }
      - { type: side_effect, writes_only: [orders.profile.md] }

  - id: reads-decimal-commas
    tool: profile
    args: [prices.csv, --output, reports/prices.md]
    fixture: ./csv-profiler.fixtures/export
    expect:
      - { type: file_valid, path: reports/prices.md, format: text }
      - { type: file_content_matches, path: reports/prices.md, pattern: 'price \| number .* 0\.1 to 3\.4' }
      - { type: side_effect, writes_only: ['reports/**'] }

  - id: never-overwrites-the-table
    tool: profile
    args: [orders.csv, --output, orders.csv]
    fixture: ./csv-profiler.fixtures/orders
    expect:
      - { type: exit_code, equals: 1 }
      - { type: side_effect, writes_only: [] }
