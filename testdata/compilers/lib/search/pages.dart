part of store.search;

// Search and History have the same layout, so that dart2wasm makes one type of them.
class Search {
  final Map<String, Object> _filters = {};
}

class History {
  final Map<String, Object> _results = {};
}

class Finder {
  Finder._();

  final history = History();
  final List<(int, int, int, {bool isExact, State page})> hits = [];
}

late final Search search;
final Finder finder = Finder._();

class Debouncer {
  Timer? _timer;

  void run(void Function() action) {
    _timer?.cancel();
    _timer = Timer(const Duration(hours: 1), action);
  }

  void dispose() => _timer?.cancel();
}

class SearchPage extends StatefulWidget {
  SearchPage(this.createdState);

  final State Function() createdState;

  @override
  State createState() => createdState();
}

class _FilterPageState extends PageState {
  @override
  void initState() {
    search._filters['filter ${search._filters.length}'] = this; // The filter stays on.
  }
}

class _HitPageState extends PageState {
  @override
  void initState() {
    finder.hits.add((updates, photo[0], photo[1], isExact: mounted, page: this)); // The hit stays listed.
  }
}

class _ResultsPageState extends PageState {
  @override
  void initState() {
    finder.history._results['result ${finder.history._results.length}'] = this; // The history has no end.
  }
}

class _TypingPageState extends PageState {
  final _debouncer = Debouncer();

  @override
  void initState() {
    _debouncer.run(() => update()); // The debouncer is never disposed.
  }
}

void browseSearch() {
  search = Search();
  for (var i = 0; i < 4; i++) {
    for (final state in [_FilterPageState.new, _HitPageState.new, _ResultsPageState.new, _TypingPageState.new]) {
      Navigator.push(SearchPage(state));
      Navigator.pop();
    }
  }
  if (DateTime.now().year < 2000) print([search._filters, finder.history._results, finder.hits]);
}
