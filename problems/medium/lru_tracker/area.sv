// Five bits hold a set's order: the older way of each half, and how the halves interleave. The sets
// sit in latches, and share the update logic and one rank of master latches, so paths are long.
module lru_tracker (
  input  logic       clk,
  input  logic       rst,
  input  logic       access,
  input  logic       demote,
  input  logic [1:0] index,
  input  logic [1:0] way,
  output logic [1:0] victim
);
  // Ways 0 and 1 are the low half. `older` is the older way in each half, `oldest` the half of the
  // least recent way, and `not_newest` the half without the most recent. The halves are `mixed`
  // unless both ways of one are older than both of the other.
  logic [19:0] sets_n_l;
  logic [4:0]  order, order_d;
  logic [3:0]  chosen;
  logic [1:0]  older, older_d;
  logic        oldest, oldest_d, not_newest, not_newest_d, mixed, mixed_d;
  logic        old_way, old_half, passes, both_ends;

  assign chosen = 4'(access) << index;

  always @* begin
    order = '0;
    for (int i = 0; i < 4; i++) order |= ~sets_n_l[5*i+:5] & {5{chosen[i]}};
  end

  always_latch if (clk) {mixed, not_newest, oldest, older} = order;

  assign victim = {oldest, older[oldest]};

  // A way that passes the other of its half can uncover the other half at the far end.
  assign old_way   = way[0] == demote;
  assign old_half  = way[1] == demote;
  assign passes    = older[way[1]] != old_way;
  assign both_ends = passes && mixed;

  assign older_d      = way[1] ? {old_way, older[0]} : {older[1], old_way};
  assign oldest_d     = demote || both_ends ? old_half : oldest;
  assign not_newest_d = !demote || both_ends ? old_half : not_newest;
  assign mixed_d      = (demote ? oldest : not_newest) != old_half || (mixed && !passes);
  assign order_d      = rst ? '0 : {mixed_d, not_newest_d, oldest_d, older_d};

  for (genvar i = 0; i < 4; i++) begin : g_set
    // An enable that settles while the clock is high can gate it with an OR, and no latch.
    logic set_clk;
    assign set_clk = clk || !(rst || chosen[i]);
    always_latch if (!set_clk) sets_n_l[5*i+:5] = ~order_d;
  end
endmodule
