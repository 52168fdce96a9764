void print_prices(const char* folder);

int main() { print_prices("warehouse"); }
