// Stands in for the framework, which heapsh knows by the name of its package.
class Binding {
  static final instance = Binding();
  Object? lastEvent;
  Object? root;
}
