// Only the low six address bits count, and a flag carries into the rest on the way out. The low
// bits and the beat counter clock a flop only when it changes. That takes many clock gates.
module burst_address (
  input  logic        clk,
  input  logic        rst,
  input  logic        start,
  input  logic [11:0] first,
  input  logic [3:0]  length,
  input  logic [1:0]  size,
  input  logic [1:0]  burst,
  input  logic        advance,
  output logic        busy,
  output logic [11:0] address,
  output logic        last
);
  logic [6:0] allowed;
  logic [5:0] upper_l, low, toggle;
  logic [3:0] length_q, beats_n;
  logic [1:0] size_q;
  logic       linear_q, moves_q, crossed_q, carry, crosses, chain;

  // `beats_n` is the inverse of the count of beats. The first count that has all the ones of the
  // length is the length itself.
  assign last = (beats_n & length_q) == 4'd0;

  // The bits that a carry may enter.
  assign allowed = {7{linear_q}} | {1'b0, size_q[1] ? {length_q[3:1], 3'b111}
      : size_q[0] ? {1'b0, length_q[3:1], 2'b11} : {2'd0, length_q[3:1], 1'b1}};

  always @* begin
    toggle[0] = moves_q && (low[0] || size_q == 2'd0);
    carry     = moves_q && allowed[1] && (low[0] || size_q != 2'd0);
    toggle[1] = carry && (low[1] || !size_q[1]);
    carry     = carry && (low[1] || size_q[1]);
    for (int i = 2; i < 6; i++) begin
      toggle[i] = carry && allowed[i];
      carry     = toggle[i] && low[i];
    end
    crosses = carry && linear_q;
  end

  always @* begin
    address[5:0] = low;
    chain        = crossed_q;
    for (int i = 0; i < 6; i++) begin
      address[6+i] = upper_l[i] ^ chain;
      chain        = upper_l[i] && chain;
    end
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic beat_clk, high_clk;

  assign beat_clk = clk || !(rst || (busy ? advance : start));
  assign high_clk = beat_clk || !(!busy || toggle[3]);

  logic load_clk;
  assign load_clk = beat_clk || busy;

  always_latch if (!load_clk) upper_l = first[11:6];
  always_ff @(posedge load_clk) begin
    {length_q, size_q, linear_q, moves_q} <= {length, size, burst[0], |burst};
  end

  always_ff @(posedge beat_clk) busy <= !rst && !(busy && last);

  gated_counter #(4) counter (.clk(beat_clk), .restart(!busy), .count(beats_n));

  for (genvar i = 0; i < 3; i++) begin : g_low
    logic bit_q;

    logic bit_clk;
    assign bit_clk = beat_clk || !(!busy || toggle[i]);

    always_ff @(posedge bit_clk) bit_q <= busy ? !bit_q : first[i];
    assign low[i] = bit_q;
  end

  logic [2:0] middle_q;

  assign low[5:3] = middle_q;

  always_ff @(posedge high_clk) begin
    middle_q  <= busy ? middle_q ^ toggle[5:3] : first[5:3];
    crossed_q <= busy && (crossed_q || crosses);
  end
endmodule

// Counts down, and clocks a bit only when it changes. `restart` sets all bits.
module gated_counter #(
  parameter int Width = 4
) (
  input  logic             clk,
  input  logic             restart,
  output logic [Width-1:0] count
);
  for (genvar i = 0; i < Width; i++) begin : g_bit
    logic bit_clk, bit_d, bit_q;

    if (i == 0) assign bit_clk = clk;
    else assign bit_clk = g_bit[i-1].bit_clk || !g_bit[i-1].bit_d;

    assign bit_d    = restart || !bit_q;
    assign count[i] = bit_q;

    always_ff @(posedge bit_clk) bit_q <= bit_d;
  end
endmodule
