pub struct Item {
    pub quantity: i64,
    pub price: f64,
    pub price_in_cents: i64, // `price` stays until nothing reads it
}

pub fn total_in_cents(items: &[Item]) -> i64 {
    items.iter().map(|item| item.price_in_cents * item.quantity).sum()
}
