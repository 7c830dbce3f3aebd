// The sums stay in carry-save form, and B is split into a total of A's sums and one of its carries,
// so each loop is one full adder. Later stages resolve them. It takes many flops.
module fletcher_checksum (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic        first,
  input  logic [7:0]  data,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] checksum
);
  function automatic logic [7:0] rol(input logic [7:0] bits, input int places);
    rol = bits << places | bits >> 8 - places;
  endfunction

  // Three rows as {carries, sums}, modulo 255. These are both all ones only if the rows are.
  function automatic logic [15:0] compress(input logic [7:0] p, q, r);
    compress = {rol(p & q | (p | q) & r, 1), p ^ q ^ r};
  endfunction

  function automatic logic [15:0] accumulate(input logic [15:0] old, input logic [1:0] keep,
                                             input logic [7:0] term);
    logic [7:0] odd, both;
    odd  = (old[15:8] ^ old[7:0]) & {8{keep[0]}};
    both = old[15:8] & old[7:0] & {8{keep[1]}};
    accumulate = {rol(both | odd & term, 1), odd ^ term};
  endfunction

  // A group's carry out with a carry in, and without, from two groups of `span` bits.
  function automatic logic [15:0] widen(input logic [15:0] groups, input int span);
    logic [7:0] with_carry, without;
    {with_carry, without} = groups;
    widen = {2{without}} | {2{with_carry}} & {rol(with_carry, span), rol(without, span)};
  endfunction

  // The whole pipeline stops while a result waits. `out_valid` has a copy that only does that.
  logic [3:0] valid_q;
  logic owed_q, pipe_en_l, pipe_clk;
  always_latch if (!clk) pipe_en_l = !owed_q || (out_ready || rst);
  assign pipe_clk = clk & pipe_en_l;

  always_ff @(posedge pipe_clk) {owed_q, valid_q} <= rst ? 5'd0 : {valid_q, in_valid};

  logic empty_q;
  always_ff @(posedge pipe_clk) empty_q <= rst || !valid_q[3];
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || out_ready;

  logic low_en_l, low_clk;
  always_latch if (!clk) low_en_l = in_valid && in_ready;
  assign low_clk = clk & low_en_l;

  logic high_en_l, high_clk;
  always_latch if (!clk) high_en_l = valid_q[0] && in_ready;
  assign high_clk = clk & high_en_l;

  logic [15:0] low_q, sums_q, carries_q, three_q, high_q;
  logic [47:0] lows_q;
  logic [7:0]  lone_q;
  logic [3:0]  keep_q;  // copies, which differ only when there is no byte

  always_ff @(posedge low_clk) low_q <= accumulate(low_q, {2{!first}}, data);
  always_ff @(posedge high_clk) begin
    sums_q    <= accumulate(sums_q, keep_q[1:0], low_q[7:0]);
    carries_q <= accumulate(carries_q, keep_q[3:2], low_q[15:8]);
  end

  always_ff @(posedge pipe_clk) begin
    keep_q  <= {!first && in_valid, !first || !in_valid, !first && !rst, !first};
    three_q <= compress(sums_q[7:0], sums_q[15:8], carries_q[7:0]);
    lone_q  <= carries_q[15:8];
    high_q  <= compress(three_q[7:0], three_q[15:8], lone_q);
    lows_q  <= {lows_q[31:0], low_q};
  end

  // The carries go round the end. Assuming one where all bits pass it makes 255 into 0.
  for (genvar i = 0; i < 2; i++) begin : g_sum
    logic [15:0] whole;
    logic [7:0]  p, q, half_q;
    assign {p, q} = i == 0 ? lows_q[47:32] : high_q;
    logic [15:0] groups_q, groups_n_q;
    always_ff @(posedge pipe_clk) groups_n_q <= ~(widen(widen({p | q, p & q}, 1), 2));
    assign groups_q = ~groups_n_q;
    always_ff @(posedge pipe_clk) half_q <= p ^ q;
    assign whole = widen(groups_q, 4);
    assign checksum[8*i+:8] = half_q ^ rol(whole[15:8], 1);
  end
endmodule
