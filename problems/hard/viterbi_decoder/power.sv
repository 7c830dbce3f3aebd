// The syndrome corrects a word with one error or none at once. Only the others wake the trellis, a
// cycle later. That is unrolled with metrics in unary, so few gates switch. The paths are long.
module viterbi_decoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] received,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [5:0]  message,
  output logic [2:0]  distance
);
  logic [15:0] word, wrong;
  logic [9:0]  syndrome;
  logic [7:0]  even, odd;
  logic [5:0]  guess, traced;
  logic        single, hard, woken_q;

  assign word = received & {16{in_valid}};

  // In a codeword, the XOR of pair t + 1 is bit t of the message.
  always @* begin
    for (int t = 0; t < 8; t++) {odd[t], even[t]} = word[2*t+:2];
    syndrome = (10'(even ^ odd) ^ (10'(even ^ odd) << 2)) ^ (10'(odd) << 1);
    for (int t = 0; t < 8; t++) begin
      wrong[2*t]   = syndrome == 10'b101 << t;
      wrong[2*t+1] = syndrome == 10'b111 << t;
    end
    for (int t = 0; t < 6; t++) guess[t] = (even[t+1] ^ odd[t+1]) ^ (|wrong[2*t+2+:2]);
  end

  assign single    = |wrong;
  assign hard      = syndrome != 10'd0 && !single;
  assign out_valid = in_valid && (woken_q || !hard);
  assign in_ready  = out_valid && out_ready;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic wake_clk;
  assign wake_clk = clk || !(rst || (woken_q ? out_ready : hard));

  always_ff @(posedge wake_clk) woken_q <= !rst && !woken_q;

  logic [31:0] choices;
  logic [23:0] metrics, next_metrics;
  logic [15:0] held;
  logic [5:0]  from_even, from_odd;
  logic [1:0]  state;

  assign held = word & {16{woken_q}};

  // Bit k of a metric says "more than k". No word is more than 5 from the code.
  function automatic logic [5:0] extend(input logic [5:0] metric, input logic [1:0] wrong);
    extend = metric | ({metric[4:0], 1'b1} & {6{|wrong}}) | ({metric[3:0], 2'b11} & {6{&wrong}});
  endfunction

  // A state is the last two message bits, with the newer in bit 1.
  always @* begin
    metrics = 24'd0;
    for (int t = 0; t < 8; t++) begin
      for (int s = 0; s < 4; s++) begin
        from_even = extend(metrics[12*s[0]+:6], held[2*t+:2] ^ {s[1], s[1] ^ s[0]});
        from_odd  = extend(metrics[12*s[0]+6+:6], held[2*t+:2] ~^ {s[1], s[1] ^ s[0]});
        // The first two steps have no choice.
        choices[4*t+s]       = |(from_even & ~from_odd);
        next_metrics[6*s+:6] = t < 2 ? from_even : from_even & from_odd;
      end
      metrics = next_metrics;
    end

    state = 2'd0;
    for (int t = 7; t >= 2; t--) begin
      state       = {state[0], 1'(choices[4*t+:4] >> state)};
      traced[t-2] = state[0];
    end
  end

  assign message  = woken_q ? traced : guess;
  assign distance = {metrics[3], metrics[1] && !metrics[3],
                     single || (metrics[0] && !metrics[1]) || (metrics[2] && !metrics[3])
                     || metrics[4]};
endmodule
