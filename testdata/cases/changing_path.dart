// Right answer: `leaks` blames Accounts.sessions, which gains one in each round. In one snapshot
// a static gives a shorter way to its owner.
// dart changing_path.dart FOLDER ROUND_WITH_THE_STATIC
import 'dart:developer';

class Session {
  final basket = List.filled(2000, 'empty');
}

class Accounts {
  final sessions = <Session>[];
}

class Shop {
  final accounts = Accounts();
}

class App {
  final shop = Shop();
}

final app = App();
Accounts? selected;

void main(List<String> args) {
  for (var round = 1; round <= 3; round++) {
    app.shop.accounts.sessions.add(Session());
    selected = round == int.parse(args[1]) ? app.shop.accounts : null;
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$round.heapsnapshot');
  }
  print(selected);
}
