// Four words fill a ring of 40 flops, in which the five octets have fixed places. The next free
// slot loads in every cycle, and the state is one-hot. It takes many more flops.
module gearbox (
  input  logic       clk,
  input  logic       rst,
  input  logic       word_valid,
  input  logic [9:0] word,
  input  logic       octet_ready,
  output logic       word_ready,
  output logic       octet_valid,
  output logic [7:0] octet
);
  logic [39:0] ring;
  logic [4:0]  offer, offer_d, offer_n_q, chosen_n_q, earlier;
  logic [3:0]  waiting, waiting_d, room;

  // Stored inverted, which saves gates.
  logic [3:0] waiting_n_q;

  assign waiting = ~waiting_n_q;

  // In state `waiting[i]` the queue waits for word i. In state `offer[i]` it offers octet i.
  assign offer     = ~offer_n_q;
  assign earlier   = {1'b0, offer[2:0], offer[4]};
  assign room      = waiting | (earlier[3:0] & {4{octet_ready}});
  assign waiting_d = rst ? 4'd1 : room & {4{!word_valid}};
  assign offer_d = rst ? 5'd0 : {offer[3] && octet_ready, room & {4{word_valid}}}
                                | (offer & {5{!octet_ready}});

  assign word_ready = !octet_valid || (octet_ready && offer_n_q[3]);

  always_ff @(posedge clk) begin
    waiting_n_q <= ~waiting_d;
    offer_n_q   <= ~offer_d;
    // The octet's selects need be right only while it is valid, so they ignore `word_valid`.
    chosen_n_q  <= ~({offer[3] && octet_ready, room}
                     | ({5{!octet_ready}} & ~chosen_n_q & {5{octet_valid}}));
    octet_valid <= !rst && (word_valid || offer[3] || (octet_valid && !octet_ready));
  end

  for (genvar i = 0; i < 4; i++) begin : g_slot
    logic [9:0] word_q;

    logic slot_en_l, slot_clk;
    always_latch if (!clk) slot_en_l = waiting[i] || !offer_n_q[(i+4)%5];
    assign slot_clk = clk & slot_en_l;

    always_ff @(posedge slot_clk) word_q <= word;
    assign ring[10*i+:10] = word_q;
  end

  assign octet = (ring[0+:8] | {8{chosen_n_q[0]}}) & (ring[8+:8] | {8{chosen_n_q[1]}})
               & (ring[16+:8] | {8{chosen_n_q[2]}}) & (ring[24+:8] | {8{chosen_n_q[3]}})
               & (ring[32+:8] | {8{chosen_n_q[4]}});
endmodule
