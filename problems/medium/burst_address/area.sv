// The request waits in latches, and only the low six address bits count. A burst is too short to
// carry out of them twice, so one flag and an incrementer on the way out give the rest.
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
  logic [5:0] upper_l, low_q, toggle;
  logic [3:0] length_l, beat;
  logic [1:0] size_l;
  logic       linear_l, moves_l, crossed_q, open, carry, crosses, chain;

  // Stored inverted, which saves gates.
  logic [3:0] beat_n_q;

  assign beat = ~beat_n_q;

  assign open = !clk && !busy;

  always_latch if (open) begin
    {upper_l, length_l, size_l} = {first[11:6], length, size};
    {linear_l, moves_l}         = {burst[0], |burst};
  end

  // The first count that has all the ones of the length is the length itself.
  assign last = &(beat | ~length_l);

  // The bits that a carry may enter.
  assign allowed = {7{linear_l}} | {1'b0, size_l[1] ? {length_l[3:1], 3'b111}
      : size_l[0] ? {1'b0, length_l[3:1], 2'b11} : {2'd0, length_l[3:1], 1'b1}};

  always @* begin
    toggle[0] = moves_l && (low_q[0] || size_l == 2'd0);
    carry     = moves_l && allowed[1] && (low_q[0] || size_l != 2'd0);
    toggle[1] = carry && (low_q[1] || !size_l[1]);
    carry     = carry && (low_q[1] || size_l[1]);
    for (int i = 2; i < 6; i++) begin
      toggle[i] = carry && allowed[i];
      carry     = toggle[i] && low_q[i];
    end
    crosses = carry && linear_l;
  end

  always @* begin
    address[5:0] = low_q;
    chain        = crossed_q;
    for (int i = 0; i < 6; i++) begin
      address[6+i] = upper_l[i] ^ chain;
      chain        = upper_l[i] && chain;
    end
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic beat_clk;
  assign beat_clk = clk || !(rst || !busy || advance);

  always_ff @(posedge beat_clk) begin
    busy      <= !rst && (busy ? !last : start);
    low_q     <= busy ? low_q ^ toggle : first[5:0];
    crossed_q <= busy && (crossed_q || crosses);
    beat_n_q  <= ~(busy ? beat ^ {&beat[2:0], &beat[1:0], beat[0], 1'b1} : 4'd0);
  end
endmodule
