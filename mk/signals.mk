# What tests/e2e/test_signals.py preloads. It is built without CFLAGS, so without a sanitizer.
test-programs: $(BUILD)/interrupt_products.so

$(BUILD)/interrupt_products.so: tests/e2e/interrupt_products.c
	@mkdir -p $(@D)
	$(call announce,CC) $(CC) -D_GNU_SOURCE $(WARNINGS) -shared -fPIC -pthread -o $@ $< -ldl
