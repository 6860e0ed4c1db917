// Four pages, each with one mistake. A test mends one by taking "// FIX NAME:" from its line, and
// by deleting the line that ends in "// LEAK NAME".
//
//     dart pages.dart FOLDER PAGE...
//
// visits the pages in each of three rounds, and writes r1 to r3.heapsnapshot.
import 'dart:developer';
import 'dart:typed_data';

class Widget {}

class Element {
  Widget? _widget = Widget();
  State? _state;
}

abstract class State {
  Widget? _widget = Widget();
  Element? _element;

  void initState() {}
  void dispose() {}
}

final mounted = <Element>[];

void open(State state) {
  mounted.add(state._element = Element().._state = state);
  state.initState();
}

void close() {
  final element = mounted.removeLast();
  element._state!
    ..dispose()
    .._element = null;
  element
    .._state = null
    .._widget = null;
}

class Model {
  final listeners = <void Function()>[];
}

final cart = Model();
final onLogout = <void Function()>[];

// Two holds keep this one, and both must go.
class CartState extends State {
  void _changed() => print(_widget);

  @override
  void initState() {
    cart.listeners.add(_changed);
    onLogout.add(() => print(_element)); // LEAK logout
  }

  @override
  void dispose() {
    // FIX cart: cart.listeners.remove(_changed);
  }
}

class Photo {
  final pixels = Uint8List(200000);
}

final photos = <int, Photo>{};
final searches = <String>[];
var visits = 0;

void showPhoto() {
  // FIX log: searches.remove('photo $visits');
  // FIX last-photo: photos.clear();
  photos[visits] = Photo();
  // FIX photo: photos.remove(visits);
}

void visit(String page) {
  visits++;
  if (page == 'cart') {
    open(CartState());
    close();
  } else if (page == 'photo') {
    showPhoto();
  } else if (page == 'same-photo') {
    visits = 0;
    showPhoto();
  } else if (page == 'search') {
    searches.add('query $visits');
    // FIX search: if (searches.length > 2) searches.removeAt(0);
  }
}

void main(List<String> args) {
  final pages = args.skip(1).toList();
  if (pages.contains('stay-in-cart')) open(CartState());
  if (pages.contains('searched-before')) visit('search');
  if (pages.contains('cover')) photos[-1] = Photo();
  for (var round = 1; round <= 3; round++) {
    for (var i = 0; i < 3; i++) {
      pages.forEach(visit);
    }
    NativeRuntime.writeHeapSnapshotToFile('${args.first}/r$round.heapsnapshot');
  }
}
