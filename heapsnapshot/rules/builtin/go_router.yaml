# go_router 16 and 17.
version: 1
language: dart
rules:
  - id: go-router-pile
    navigator: {library: "package:go_router/"}
    fix: Where {maker} leads back to {kept}, call context.go or context.pop instead of context.push, which adds a page each time.

  # Each of these has an entry for each page on the stack.
  - id: go-router-pages
    class: {library: "package:go_router/"}
    effect: [_pages, _pageToRouteMatchBase, registry, _routePageAssociation, matches]
