// Majority logic, with one gate between flops: a bit is wrong if three of its four parity checks
// fail, and the word is beyond repair if three checks five apart all do. It takes many flops.
module bch_decoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [14:0] word,
  output logic        out_valid,
  output logic [6:0]  data,
  output logic [1:0]  errors
);
  // Every codeword passes these 15 checks. Four of them see each bit, and share no other bit.
  function automatic logic [14:0] turn(input logic [14:0] bits, input int places);
    turn = 15'({bits, bits} >> places);
  endfunction

  // Names end in the number of the rank. Many are kept inverted, to save a gate.
  logic [14:0] checks, failed1_q, passed1_q;
  logic [6:0]  data1_q, data2_q, data3_q, data4_q, wrong3_q, right4_q;
  logic [6:0]  not_both_a2_q, not_both_b2_q, neither_a2_q, neither_b2_q;
  logic [4:0]  not_all2_q;
  logic [3:0]  valid_q, not_low2_q, not_high2_q, not_ends2_q;
  logic [2:0]  several3_q;
  logic [1:0]  some2_q, sound3_q;
  logic        none3_q, hopeless4_q, single4_q, none4_q;

  assign checks    = (word ^ turn(word, 1)) ^ (turn(word, 3) ^ turn(word, 7));
  assign out_valid = valid_q[3];

  always_ff @(posedge clk) begin
    valid_q <= rst ? 4'd0 : {valid_q[2:0], in_valid};
    {data4_q, data3_q, data2_q, data1_q} <= {data3_q, data2_q, data1_q, word[14:8]};

    failed1_q <= checks;
    passed1_q <= ~checks;

    not_both_a2_q <= ~(failed1_q[14:8] & failed1_q[13:7]);
    not_both_b2_q <= ~(failed1_q[11:5] & failed1_q[7:1]);
    neither_a2_q  <= passed1_q[14:8] & passed1_q[13:7];
    neither_b2_q  <= passed1_q[11:5] & passed1_q[7:1];
    not_all2_q    <= ~(failed1_q[14:10] & failed1_q[9:5] & failed1_q[4:0]);

    // One error fails one check in four of the five trios. Two fail two in at least two trios.
    not_low2_q  <= ~(failed1_q[3:0] & failed1_q[8:5]);
    not_high2_q <= ~(failed1_q[13:10] & failed1_q[8:5]);
    not_ends2_q <= ~(failed1_q[3:0] & failed1_q[13:10]);
    some2_q     <= ~(passed1_q[1:0] & passed1_q[6:5] & passed1_q[11:10]);

    wrong3_q   <= ~((not_both_a2_q | neither_b2_q) & (not_both_b2_q | neither_a2_q));
    sound3_q   <= {&not_all2_q[4:2], &not_all2_q[1:0]};
    several3_q <= ~{&not_low2_q, &not_high2_q, &not_ends2_q};
    none3_q    <= some2_q == 2'd0;

    right4_q    <= ~(wrong3_q & {7{sound3_q[0]}} & {7{sound3_q[1]}});
    hopeless4_q <= !(&sound3_q);
    single4_q   <= several3_q == 3'd0;
    none4_q     <= none3_q;
  end

  assign data   = data4_q ~^ right4_q;
  assign errors = {hopeless4_q || !single4_q, hopeless4_q || (single4_q && !none4_q)};
endmodule
