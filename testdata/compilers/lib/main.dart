// A store whose pages each make one mistake. It runs on the VM and under both compilers for
// the web, and heapsh must say the same of them all. Each page is opened and closed four times.
import 'dart:async';
import 'dart:typed_data';

import 'package:flutter/widgets.dart';

import 'gifts.dart' deferred as gifts;
import 'help.dart' as help;
import 'search.dart';

class CartModel extends ChangeNotifier {
  String currency = 'EUR';
}

// dart2wasm drops its class number, so that its count of listeners comes first and looks like one.
class Badge<T> extends ChangeNotifier {
  Badge(this.value);

  T value;
}

final Badge<int> unread = Badge<int>(0);

class Services {
  final CartModel cart = CartModel();
  final StreamController<String> orders = StreamController<String>.broadcast();
  final Completer<String> signIn = Completer<String>();
  final Map<String, Object> drafts = <String, Object>{};
  final List<Upload> failed = <Upload>[], uploads = <Upload>[];
}

final Services services = Services();

abstract class PageState extends State {
  final Uint8List photo = Uint8List(200000);
  int updates = 0;

  void update() {
    photo[updates++] = 1;
    print('${photo.last} ${widget.hashCode} $mounted');
  }
}

class CartPage extends StatefulWidget {
  @override
  State createState() => _CartPageState();
}

class _CartPageState extends PageState {
  @override
  void initState() {
    services.cart.addListener(_onCartChanged); // The listener is never removed.
  }

  void _onCartChanged() => update();
}

class ClockPage extends StatefulWidget {
  @override
  State createState() => _ClockPageState();
}

class _ClockPageState extends PageState {
  @override
  void initState() {
    Timer.periodic(const Duration(minutes: 10), (_) => update()); // The timer is never cancelled.
  }
}

class NewsPage extends StatefulWidget {
  @override
  State createState() => _NewsPageState();
}

class _NewsPageState extends PageState {
  @override
  void initState() {
    Stream<void>.periodic(const Duration(minutes: 5)).listen((_) => update()); // The stream never ends.
  }
}

class PricesPage extends StatefulWidget {
  @override
  State createState() => _PricesPageState();
}

Stream<int> prices() async* {
  for (var price = 0;; price++) {
    await Future<void>.delayed(const Duration(minutes: 20)); // The prices never end.
    yield price;
  }
}

class _PricesPageState extends PageState {
  @override
  void initState() {
    prices().listen((price) => update());
  }
}

class OffersPage extends StatefulWidget {
  @override
  State createState() => _OffersPageState();
}

class _OffersPageState extends PageState {
  @override
  void initState() {
    Future.delayed(const Duration(hours: 1), () => update()); // It cannot be cancelled.
  }
}

class OrdersPage extends StatefulWidget {
  @override
  State createState() => _OrdersPageState();
}

class _OrdersPageState extends PageState {
  @override
  void initState() {
    services.orders.stream.listen((order) => update()); // The subscription is never cancelled.
  }
}

class AccountPage extends StatefulWidget {
  @override
  State createState() => _AccountPageState();
}

class _AccountPageState extends PageState {
  @override
  void initState() {
    greet();
  }

  Future<void> greet() async {
    print(await services.signIn.future); // Nobody ever signs in.
    update();
  }
}

class ReviewPage extends StatefulWidget {
  @override
  State createState() => _ReviewPageState();
}

class _ReviewPageState extends PageState {
  @override
  void initState() {
    services.drafts['review ${services.drafts.length}'] = this; // The entry is never removed.
  }
}

class HomePage extends StatefulWidget {
  @override
  State createState() => _HomePageState();
}

// It makes no mistake, and one stays open.
class _HomePageState extends PageState {
  late final StreamSubscription<String> _orders;

  @override
  void initState() {
    _orders = services.orders.stream.listen((order) => update());
    services.cart.addListener(update);
  }

  @override
  void dispose() {
    _orders.cancel();
    services.cart.removeListener(update);
  }
}

class Upload {
  Upload(this.name);

  final String name;
  final Uint8List bytes = Uint8List(400000);
  bool _isSent = false, _disposed = false;

  void send() {
    print(_disposed || _isSent ? name : bytes[name.length]++);
    _isSent = name.isNotEmpty;
  }

  void dispose() => _disposed = true;
}

void upload(String name) {
  final upload = Upload(name)..send();
  services.uploads.add(upload); // It stays in the list.
  upload.dispose();
}

// Only an assert reads its flag, so the compilers for the web drop that.
class Scanner {
  final List<String> codes = <String>[];
  bool _disposed = false;

  void scan(String code) {
    assert(!_disposed);
    print(codes..add(code));
  }

  void dispose() => _disposed = true;
}

final Scanner scanner = Scanner();

// Uses all that the compilers would otherwise drop.
void refresh() {
  services.cart.currency += '!';
  services.cart.notifyListeners();
  services.orders.add(services.cart.currency);
  services.signIn.complete('Hello');
  services.drafts.values.forEach(print);
  for (final upload in services.uploads) {
    upload.send();
    services.failed.add(upload);
  }
  print(services.failed.length + unread.value++);
  unread.notifyListeners();
  scanner.dispose();
  Navigator.push(help.HelpPage());
}

Future<void> browse() async {
  await gifts.loadLibrary();
  Navigator.push(HomePage());
  for (var i = 0; i < 3; i++) {
    unread.addListener(() => print(i));
  }
  for (var i = 0; i < 4; i++) {
    for (final page in [CartPage(), ClockPage(), NewsPage(), OffersPage(), OrdersPage(), PricesPage(), AccountPage(), ReviewPage(), HomePage()]) {
      Navigator.push(page);
      Navigator.pop();
    }
    scanner.scan('$i');
    gifts.openGifts();
    Navigator.pop();
    upload('photo $i');
  }
  browseSearch();
  if (DateTime.now().year < 2000) refresh();
  await Future<void>.delayed(Duration.zero);
}
