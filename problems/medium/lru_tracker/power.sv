// Five bits hold a set's order: the older way of each half, and how the halves interleave. The sets
// share the update logic, and a flop is clocked only when it changes. That takes a gate for each.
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
  logic [19:0] sets_n_q;
  logic [4:0]  order, order_d, changes;
  logic [3:0]  chosen;
  logic [1:0]  older;
  logic        oldest, not_newest, mixed, mixed_d;
  logic        half, down, old_way, old_half, passes, both_ends;

  // A reset chooses no set, so the order reads as 0, and writes 0 too.
  assign chosen = 4'(access && !rst) << index;

  always @* begin
    order = '0;
    for (int i = 0; i < 4; i++) order |= ~sets_n_q[5*i+:5] & {5{chosen[i]}};
  end

  assign {mixed, not_newest, oldest, older} = order;

  // The logic sees no idle inputs.
  assign half = access && way[1];
  assign down = access && demote;

  assign victim = {oldest, older[oldest]};

  // A way that passes the other of its half can uncover the other half at the far end.
  assign old_way   = access && !rst && way[0] == demote;
  assign old_half  = access && !rst && way[1] == demote;
  assign passes    = older[half] != old_way;
  assign both_ends = passes && mixed;

  assign mixed_d = (down ? oldest : not_newest) != old_half || (mixed && !passes);
  assign order_d = {mixed_d, old_half, old_half, old_way, old_way};

  assign changes[1:0] = {passes && half, passes && !half};
  assign changes[2]   = (down || both_ends) && oldest != old_half;
  assign changes[3]   = (!down || both_ends) && not_newest != old_half;
  assign changes[4]   = mixed_d != mixed;

  for (genvar i = 0; i < 4; i++) begin : g_set
    // An enable that settles while the clock is high can gate it with an OR, and no latch.
    logic set_clk;
    assign set_clk = clk || !(rst || chosen[i]);

    for (genvar b = 0; b < 5; b++) begin : g_bit
      logic bit_clk;
      assign bit_clk = set_clk || !(rst || changes[b]);
      always_ff @(posedge bit_clk) sets_n_q[5*i+b] <= !order_d[b];
    end
  end
endmodule
