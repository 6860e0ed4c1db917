// A catalog of 2,000 products that does not leak, but could be half the size.
// docs/explore.md slims it.
import 'dart:convert';
import 'dart:developer';

class Price {
  Price(this.cents, this.currency);
  final int cents;
  final String currency;
}

class Product {
  Product(this.source, Map<String, dynamic> json)
      : name = json['name'],
        price = Price(json['cents'], json['currency']),
        reviews = [...json['reviews']],
        recall = json['recall'];

  /// Kept for debugging, and never read again.
  final String source;
  final String name;

  /// There are only 40 different ones.
  final Price price;

  /// Empty for nine in ten.
  final List<String> reviews;

  /// Null for all but ten.
  final String? recall;
}

class Catalog {
  static final products = <Product>[];
}

Product download(int number) {
  final source = jsonEncode({
    'cents': 99 + 100 * (number % 40),
    'currency': 'EUR',
    'reviews': [if (number % 10 == 0) 'Good'],
    'recall': number % 200 == 0 ? 'Overheats' : null,
    'name': 'Product $number',
  });
  return Product(source, jsonDecode(source));
}

void main(List<String> args) {
  for (var number = 0; number < 2000; number++) {
    Catalog.products.add(download(number));
  }
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
}
