// Works on one slice of the state, a bit of each lane, in a cycle. That halves the round's logic,
// for ten flops of parities and twelve multiplexers. Two cycles load it, and six run the rounds.
module keccak_round (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [49:0] state,
  input  logic [3:0]  first,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [49:0] result
);
  // Bit x + 5y says whether rho swaps that lane's bits. Round 0 has the lowest constant.
  localparam logic [24:0] Swaps = 25'b00100_01111_11101_01000_10010;
  localparam logic [27:0] Constants = 28'b11_11_10_01_00_10_01_01_01_11_00_10_10_01;

  // Steps 6 and 7 load, and 0 to 5 compute. The low bit is the slice.
  logic [24:0] fresh, last_q, moved, mapped;
  logic [4:0]  parity, same_q, before_q, other;
  logic [3:0]  round;
  logic [2:0]  step_q;
  logic        loading, odd, even, carry;

  assign odd       = step_q[0];
  assign even      = !odd && in_valid;
  assign loading   = &step_q[2:1];
  assign out_valid = step_q == 3'd5;
  assign in_ready  = out_valid && out_ready;

  // The enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (in_valid && out_valid && !out_ready);

  logic odd_clk;
  assign odd_clk = step_clk || !odd;

  // The column parities of the slice that is being made, and of the other slice.
  assign parity = last_q[4:0] ^ last_q[9:5] ^ last_q[14:10] ^ last_q[19:15] ^ last_q[24:20];
  assign other  = (parity | {5{!even}}) & (before_q | {5{!odd}});

  always_ff @(posedge step_clk) begin
    step_q   <= in_valid ? step_q ^ {&step_q[1:0], step_q[0], 1'b1} : 3'd6;
    last_q   <= fresh;
    same_q   <= parity;
    before_q <= same_q;
  end

  always @* begin
    carry = 1'b0;
    for (int i = 0; i < 4; i++) begin
      round[i] = first[i] ^ 1'(step_q >> i + 1) ^ carry;
      carry    = first[i] != carry ? 1'(step_q >> i + 1) : carry;
    end
  end

  logic [31:0] table_bits;

  assign table_bits = {Constants[27:24], Constants};

  for (genvar n = 0; n < 25; n++) begin : g_lane
    localparam int X = n % 5, Y = n / 5;

    logic older_q, mixed;

    // A swapped lane gives its bits back in the opposite order.
    if (Swaps[n]) begin : g_swapped
      always_ff @(posedge odd_clk) older_q <= last_q[n];
      assign mixed = ((last_q[n] || !even) && (older_q || !odd))
                   ^ (other[(X+4)%5] ^ same_q[(X+1)%5]);
    end else begin : g_straight
      always_ff @(posedge step_clk) older_q <= last_q[n];
      assign mixed = older_q ^ (same_q[(X+4)%5] ^ other[(X+1)%5]);
    end

    assign moved[5*((2*X+3*Y)%5)+Y] = mixed;
    assign mapped[n] = moved[n] ^ (!moved[5*Y+(X+1)%5] && moved[5*Y+(X+2)%5])
                     ^ (n == 0 && table_bits[{round, odd}]);
    assign fresh[n]  = (mapped[n] || loading) && (state[2*n] || !(loading && even))
                     && (state[2*n+1] || !(loading && odd));
    assign result[2*n+:2] = {fresh[n], last_q[n]};
  end
endmodule
