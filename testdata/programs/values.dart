// 1,000 orders whose values follow from their numbers. values.js is the same in JavaScript.
//
//   dart values.dart OUT_FILE
import 'dart:developer';
import 'dart:typed_data';

enum Status { open, paid, closed }

class Customer {
  static String? greeting;

  Customer(this.name);
  final String name;
}

/// Ten different ones, each built anew for a hundred orders.
class Address {
  Address(int number)
      : street = 'street ${number % 10}',
        lines = ['floor ${number % 5}'];
  final String street;
  final List<String> lines;
}

/// Two that point to each other. There are four different pairs.
class Twin {
  Twin(this.label);
  final String label;
  Twin? other;
}

/// They differ only in what a snapshot lacks.
class Scan {
  Scan(int number) : pixels = Uint8List(64)..[0] = number;
  final Uint8List pixels;
}

/// They differ only past the start of a string.
class Essay {
  Essay(int number) : text = '${'x' * 2000}${number % 10}';
  final String text;
}

class Order {
  Order(this.number, this.customer)
      : name = 'order $number',
        status = Status.values[number % 3],
        done = number % 4 == 0,
        items = [for (var i = 0; i < number % 5; i++) 'item $i'],
        args = {'ts': 'at ${number % 7}'},
        address = Address(number),
        note = number % 100 == 0 ? 'urgent' : null,
        onPaid = number < 300 ? mailer('mail ${number % 2}') : logger(number);

  final int number;
  final Customer customer;
  final String name;
  final Status status;
  final bool done;
  final List<String> items;
  final Map<String, String> args;
  final Address address;
  final String? note;
  final String currency = 'EUR';
  final Object Function() onPaid;
}

Object Function() mailer(String recipient) => () => recipient;
Object Function() logger(int line) => () => line;

Twin twins(int number) {
  final first = Twin('left ${number % 4}');
  first.other = Twin('right')..other = first;
  return first;
}

final kept = <Object>[];

void main(List<String> args) {
  Customer.greeting = ['dear', 'customer'].join(' ');
  final customers = [for (var i = 0; i < 20; i++) Customer('customer $i')];
  for (var i = 0; i < 1000; i++) kept.add(Order(i, customers[i % 20]));
  for (var i = 0; i < 100; i++) kept.add(twins(i));
  for (var i = 0; i < 10; i++) kept.addAll([Scan(i), Essay(i)]);
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
}
