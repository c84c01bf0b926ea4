package dev.idempotent.spring.sameness;

import static dev.idempotent.spring.sameness.Sent.form;
import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.internal.key.Fingerprint;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.NoRepeatSubmit;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.PersistenceContext;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.data.repository.NoRepositoryBean;
import org.springframework.data.repository.Repository;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** What ordinary services take: entities, stamped commands, collections with fields. */
@ExtendWith(OutputCaptureExtension.class)
class ServiceArgumentsTest {

  private static ConfigurableApplicationContext app;
  private static Checkout checkout;

  private final String no = UUID.randomUUID().toString();

  @BeforeAll
  static void start() {
    app =
        TestApp.of(Checkout.class, Persistence.class, CartForm.class)
            .withClock()
            .withJdbc()
            .withMvc()
            .with("HibernateJpa")
            .properties("server.shutdown=immediate", "spring.jpa.open-in-view=false")
            .start();
    checkout = app.getBean(Checkout.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void anEntityWithBackReferencesIsReplayed() {
    String first = checkout.pay(cartWith("tea"));

    assertThat(checkout.pay(cartWith("tea"))).isEqualTo(first);
    assertRefused("key_reused", () -> checkout.pay(cartWith("cup")));
  }

  @Test
  void soIsOneWhoseAssociationsHaveNotBeenLoaded() {
    Cart saved = cartWith("tea");
    saved.customer = new Customer();
    checkout.save(saved.customer);
    checkout.save(saved);
    Cart loaded = checkout.load(no);
    String first = checkout.pay(loaded);

    assertThat(checkout.pay(checkout.load(no))).isEqualTo(first);
    assertThat(List.of(loaded.customer, loaded.items)).noneMatch(Hibernate::isInitialized);
  }

  @Test
  void whatIsAddedToACollectionThatIsNotLoadedCounts() {
    checkout.save(cartWith("tea"));
    Function<String, String> shipWith =
        item ->
            new TransactionTemplate(app.getBean(PlatformTransactionManager.class))
                .execute(
                    transaction -> {
                      Cart cart = checkout.load(no);
                      cart.add(item);
                      transaction.setRollbackOnly();
                      return Fingerprint.of(cart);
                    });

    assertThat(shipWith.apply("cup"))
        .isEqualTo(shipWith.apply("cup"))
        .isNotEqualTo(shipWith.apply("pot"));
  }

  @Test
  void anEntityThatAFormIsBoundToCountsByTheFormsFields() {
    checkout.save(cartWith("tea"));

    assertThat(form("/carts/" + no, "note=gift").to(app)).isEqualTo("2 items");
    assertThat(form("/carts/" + no, "note=gift").to(app)).isEqualTo("duplicate_request");
    assertThat(form("/carts/" + no, "note=rush").to(app)).isEqualTo("3 items");
  }

  @Test
  void aTimeThatAConstructorStampsIsNotComparedAndThatIsSaidOnce(CapturedOutput log) {
    String first = checkout.charge(new Charge(no, 5));

    assertThat(checkout.charge(new Charge(no, 5))).isEqualTo(first);
    assertRefused("key_reused", () -> checkout.charge(new Charge(no, 6)));
    assertThat(log).containsOnlyOnce("Charge.at, which its constructor fills anew");
  }

  @Test
  void inAKeyItStaysAndIsReported(CapturedOutput log) {
    assertThat(checkout.send(new Command())).isNotEqualTo(checkout.send(new Command()));
    assertThat(log).containsOnlyOnce("Command.id, which its constructor fills anew");
  }

  @Test
  void aListWithFieldsOfItsOwnCountsByThemToo() {
    for (Consumer<Lines> book : List.<Consumer<Lines>>of(checkout::book, checkout::bookByKey)) {
      book.accept(new Lines("a", no));
      book.accept(new Lines("b", no));
      book.accept(new Lines(null, no));

      assertRefused("duplicate_request", () -> book.accept(new Lines("a", no)));
    }
  }

  @Test
  void repositoriesThatInheritOneMethodHaveKeysOfTheirOwn() {
    app.getBean(Carts.class).archive(1);
    app.getBean(Customers.class).archive(1);

    assertRefused("duplicate_request", () -> app.getBean(Carts.class).archive(1));
    assertRefused("duplicate_request", () -> app.getBean(Customers.class).archive(1));
  }

  private Cart cartWith(String name) {
    Cart cart = new Cart();
    cart.no = no;
    cart.add(name);
    return cart;
  }

  @Entity(name = "Cart")
  public static class Cart {
    @Id public String no;

    @ManyToOne(fetch = FetchType.LAZY)
    Customer customer;

    @OneToMany(mappedBy = "cart", cascade = CascadeType.ALL)
    List<Item> items = new ArrayList<>();

    String note;

    public void setNote(String note) {
      this.note = note;
    }

    void add(String name) {
      Item item = new Item();
      item.cart = this;
      item.name = name;
      items.add(item);
    }
  }

  @Entity(name = "Item")
  static class Item {
    @Id @GeneratedValue Long id;
    @ManyToOne Cart cart;
    String name;
  }

  @Entity(name = "Customer")
  static class Customer {
    @Id @GeneratedValue Long id;
  }

  static class Charge {
    public final String no;
    final long cents;
    final long at = System.nanoTime();

    Charge(String no, long cents) {
      this.no = no;
      this.cents = cents;
    }
  }

  static class Command {
    final UUID id = UUID.randomUUID();
  }

  @SuppressWarnings("serial") // It is never serialized.
  static class Lines extends ArrayList<String> {
    final String account;

    Lines(String account, String line) {
      super(List.of(line));
      this.account = account;
    }
  }

  static class Checkout {
    @PersistenceContext private EntityManager entities;

    @Transactional
    public void save(Object entity) {
      entities.persist(entity);
    }

    public Cart load(String no) {
      return entities.find(Cart.class, no);
    }

    @Transactional
    public Cart loadWhole(String no) {
      Cart cart = load(no);
      Hibernate.initialize(cart.items);
      return cart;
    }

    @Transactional
    public void update(Cart cart) {
      entities.merge(cart);
    }

    @Idempotent(key = "#cart.no", onDuplicate = OnDuplicate.REPLAY)
    public String pay(Cart cart) {
      return BothStacks.run();
    }

    @Idempotent(key = "#charge.no", onDuplicate = OnDuplicate.REPLAY)
    public String charge(Charge charge) {
      return BothStacks.run();
    }

    @Idempotent
    public String send(Command command) {
      return BothStacks.run();
    }

    @Idempotent
    public void book(Lines lines) {}

    @Idempotent(key = "#lines")
    public void bookByKey(Lines lines) {}
  }

  @RestController
  static class CartForm {
    @Autowired Checkout service;

    @ModelAttribute
    public Cart cart(@PathVariable("id") String no) {
      return service.loadWhole(no);
    }

    @PostMapping("/carts/{id}")
    @NoRepeatSubmit(ttl = 30)
    public String wrap(Cart cart) {
      cart.add("paper");
      service.update(cart);
      return cart.items.size() + " items";
    }
  }

  @NoRepositoryBean
  interface Archive<T, I> extends Repository<T, I> {
    @Idempotent(key = "#year")
    default void archive(int year) {}
  }

  interface Carts extends Archive<Cart, String> {}

  interface Customers extends Archive<Customer, Long> {}

  @EnableJpaRepositories(considerNestedRepositories = true)
  static class Persistence {
    @Bean
    PersistenceManagedTypes managedTypes() {
      return PersistenceManagedTypes.of(
          Cart.class.getName(), Item.class.getName(), Customer.class.getName());
    }
  }
}
